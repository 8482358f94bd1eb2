import { addScriptedAgent, Sandbox, startStack } from '@muster/testing';

test('an adapter that came after the stack started is used for planning, and not the rules', async () => {
  const sandbox = new Sandbox();
  const stack = await startStack(sandbox, [], { ANTHROPIC_API_KEY: 'sk-dummy-0123456789' });
  try {
    addScriptedAgent(sandbox);
    const { stdout, stderr } = await sandbox.muster(['do', 'Fix it.', '--dry-run']);
    expect(stderr).toContain('The planner is at work.');
    expect(stdout).not.toContain('No model is at hand');
  } finally {
    await stack.stop();
    sandbox.remove();
  }
});
