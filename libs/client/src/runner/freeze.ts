import { EventEmitter, once } from 'node:events';
import { AwakeTimer } from './awake-timer';

/** Whether a run is to stand still, because the whole fleet is paused. */
export class Freeze {
  private readonly changes = new EventEmitter<{ change: [isFrozen: boolean] }>().setMaxListeners(0);
  private state = false;

  get isFrozen(): boolean {
    return this.state;
  }

  set(isFrozen: boolean): void {
    if (isFrozen === this.state) return;
    this.state = isFrozen;
    this.changes.emit('change', isFrozen);
  }

  /** Gives the way to stop listening. */
  onChange(listener: (isFrozen: boolean) => void): () => void {
    this.changes.on('change', listener);
    return () => void this.changes.off('change', listener);
  }

  /** Resolves once work may go on, at once if it may now. */
  async thawed(): Promise<void> {
    while (this.state) await once(this.changes, 'change');
  }

  /** Like `setTimeout`, but frozen time does not count. Gives the way to clear it. */
  setTimer(milliseconds: number, onElapsed: () => void): () => void {
    const timer = new AwakeTimer(milliseconds, () => {
      stopListening();
      onElapsed();
    });
    const stopListening = this.onChange((isFrozen) => (isFrozen ? timer.pause() : timer.resume()));
    if (this.state) timer.pause();
    return () => {
      stopListening();
      timer.pause();
    };
  }
}
