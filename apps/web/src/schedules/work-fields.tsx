import type { ActionSummary, ActionType } from '@muster/contracts';
import { Link } from '@tanstack/react-router';
import { type ReactNode, useState } from 'react';
import { AgentSelect } from '../ui/agent-select';
import { CodeBlock } from '../ui/code';
import { durationText } from '../ui/field-text';
import { Checkbox, Field, Input, Select, Textarea } from '../ui/form';
import { FieldRow, MoreFields } from '../ui/form-dialog';
import { workInWords } from './work';

const PLAN_EXAMPLE = 'name: Nightly\ntasks:\n  - id: test\n    command: npm test';

interface Props {
  projectId: string;
  work: ActionSummary | undefined;
  /** Further options. */
  children: ReactNode;
}

/** What a schedule or a trigger starts. `readWork` reads them. */
export function WorkFields({ projectId, work, children }: Props): ReactNode {
  const [type, setType] = useState<ActionType>(work?.type ?? 'ai');
  const kept = work?.envNames?.join(', ');
  return (
    <>
      <FieldRow>
        <Field name="type" label="Starts">
          <Select value={type} onChange={({ target }) => setType(target.value as ActionType)}>
            <option value="ai">A prompt</option>
            <option value="command">A command</option>
            <option value="plan">A plan</option>
          </Select>
        </Field>
        <Field name="agentId" label="Agent">
          <AgentSelect
            projectId={projectId}
            initial={work?.agentId}
            none={type === 'ai' ? "The runner's coding agent" : 'None'}
          />
        </Field>
      </FieldRow>
      {type === 'ai' && (
        <Field name="prompt" label="Prompt">
          <Textarea required rows={3} defaultValue={work?.prompt} />
        </Field>
      )}
      {type === 'command' && (
        <Field name="command" label="Command">
          <Textarea required rows={2} spellCheck={false} className="font-mono" defaultValue={work?.command} />
        </Field>
      )}
      {type === 'plan' && (
        <Field
          name="plan"
          label="Plan"
          hint={`A plan file, in YAML or JSON. ${work?.plan ? `Leave it empty to keep: ${workInWords(work)}.` : ''}`}
        >
          <Textarea
            required={!work?.plan}
            rows={6}
            spellCheck={false}
            className="font-mono"
            placeholder={PLAN_EXAMPLE}
          />
        </Field>
      )}
      <MoreFields>
        {children}
        <FieldRow>
          <Field name="timeout" label="Timeout">
            <Input placeholder="30m" defaultValue={durationText(work?.timeout)} />
          </Field>
          <Field name="tags" label="Runner tags">
            <Input placeholder="gpu, macos" defaultValue={work?.tags?.join(', ')} />
          </Field>
        </FieldRow>
        <Field
          name="env"
          label="Variables"
          hint={`One NAME=value a line. Values are never shown again. ${kept ? `What you type replaces all of ${kept}. Leave it empty to keep them.` : ''}`}
        >
          <Textarea rows={2} spellCheck={false} className="font-mono" />
        </Field>
        {kept && <Checkbox name="dropsEnv">Remove the stored variables</Checkbox>}
      </MoreFields>
    </>
  );
}

/** The same, for `Facts`. */
export function workFacts(projectId: string, work: ActionSummary): Record<string, ReactNode> {
  const { agentId, prompt, command, origin } = work;
  return {
    Plan: work.plan && workInWords(work),
    Prompt: prompt && <CodeBlock>{prompt}</CodeBlock>,
    Command: command && <CodeBlock>{command}</CodeBlock>,
    Agent: agentId && (
      <Link to="/projects/$projectId/team/$agentId" params={{ projectId, agentId }} className="link">
        {agentId}
      </Link>
    ),
    Timeout: durationText(work.timeout),
    'Runner tags': work.tags?.join(', '),
    Variables: work.envNames?.join(', '),
    'Works in': origin && `${origin.directory} on ${origin.hostname}`,
  };
}
