const { default: Sequencer } = require('@jest/test-sequencer');

/** On a clean clone Jest orders by file size, which leaves a short, slow end-to-end test running alone at the end. */
module.exports = class SlowFirstSequencer extends Sequencer {
  async sort(tests) {
    const isEndToEnd = ({ path }) => Number(/[\\/]e2e[\\/]/.test(path));
    return (await super.sort(tests)).toSorted((a, b) => isEndToEnd(b) - isEndToEnd(a));
  }
};
