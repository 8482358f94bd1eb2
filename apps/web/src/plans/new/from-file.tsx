import { LIMITS, messageOf } from '@muster/contracts';
import { decodeText } from '@muster/plans';
import { useNavigate } from '@tanstack/react-router';
import { FileUp } from 'lucide-react';
import { type ReactNode, useDeferredValue, useEffect, useMemo, useState } from 'react';
import { ask } from '../../api/queries';
import { Form } from '../../ui/form';
import { Notice } from '../../ui/states';
import { useDestination } from './destination';
import { PlanText } from './plan-text';
import { Preview } from './preview';
import { readText } from './read-text';

async function textOf(file: File): Promise<string> {
  // One byte too many is enough to be refused as too large.
  return decodeText(new Uint8Array(await file.slice(0, LIMITS.planBytes + 1).arrayBuffer())).text;
}

export default function FromFile({
  file,
  onFile,
}: {
  file?: File;
  onFile: (file: File | undefined) => void;
}): ReactNode {
  const navigate = useNavigate();
  const [source, setSource] = useState({ text: '', fileName: '' });
  const [refusal, setRefusal] = useState<string>();
  useEffect(() => {
    setRefusal(undefined);
    if (file)
      textOf(file).then(
        (text) => setSource({ text, fileName: file.name }),
        (error: unknown) => setRefusal(`${file.name}: ${messageOf(error)}`),
      );
  }, [file]);
  const settled = useDeferredValue(source);
  const read = useMemo(
    () => (settled.text.trim() ? readText(settled.text, settled.fileName || 'pasted') : undefined),
    [settled],
  );
  const plan = read?.ok ? read.plan : undefined;
  const isReady = plan !== undefined && settled === source;
  const { fields, start } = useDestination(plan?.repo, async (projectId, field) => {
    if (!plan) return;
    const name = plan.name ?? (source.fileName.replace(/\.\w+$/, '') || undefined);
    const { id: planId } = await ask('createPlan', {
      projectId,
      plan: { ...plan, name, repo: field('repo') ?? plan.repo },
    });
    await navigate({ to: '/projects/$projectId/plans/$planId', params: { projectId, planId } });
  });
  return (
    <Form
      action={{ ...start, isAllowed: start.isAllowed && isReady }}
      verb="Start the plan"
      onSubmit={(field) => isReady && start.mutate(field)}
    >
      <label className="relative flex cursor-pointer flex-col items-center gap-1 rounded-lg border border-dashed border-line-strong bg-sunken p-5 text-center outline-accent hover:bg-hover has-focus-visible:outline-2">
        <FileUp aria-hidden className="mb-1 size-5 text-muted" />
        <span className="font-medium wrap-anywhere">
          {source.fileName || 'Drop a file, choose one, or paste below'}
        </span>
        <span className="text-xs text-muted">
          A Muster plan, Beads, spec-kit, Task Master or a Markdown checklist
        </span>
        <input
          type="file"
          className="sr-only"
          onChange={({ target }) => {
            onFile(target.files?.[0]);
            // So that the same file can be chosen again once it is mended.
            target.value = '';
          }}
        />
      </label>
      {refusal && <Notice tone="bad">{refusal}</Notice>}
      <PlanText
        text={source.text}
        faults={read?.ok === false ? read.faults : []}
        onChange={(text) => setSource({ text, fileName: text && source.fileName })}
      />
      {read?.ok &&
        read.warnings.map((warning, index) => (
          <Notice key={index} tone="warn">
            {warning}
          </Notice>
        ))}
      {plan && <Preview plan={plan} />}
      {fields}
    </Form>
  );
}
