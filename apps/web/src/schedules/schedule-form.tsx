import { MISSED_POLICIES, OVERLAP_POLICIES, type ScheduledTask } from '@muster/contracts';
import { type ReactNode, useId, useState } from 'react';
import { numberIn } from '../ui/field-text';
import { Field, Input, Select } from '../ui/form';
import { FieldRow, FormDialog } from '../ui/form-dialog';
import { Preview } from './preview';
import { asChange, readWork } from './work';
import { WorkFields } from './work-fields';

export const OVERLAP_WORDS = { skip: 'Skip this one', queue: 'Wait for it', allow: 'Run beside it' };
export const MISSED_WORDS = { once: 'Fire once', skip: 'Skip them' };

function options(words: Record<string, string>): ReactNode {
  return Object.entries(words).map(([value, text]) => (
    <option key={value} value={value}>
      {text}
    </option>
  ));
}

interface Props {
  projectId: string;
  /** None for a new one. */
  schedule?: ScheduledTask;
  onClose: () => void;
}

export function ScheduleForm({ projectId, schedule, onClose }: Props): ReactNode {
  const [cron, setCron] = useState(schedule?.cron ?? '0 9 * * 1-5');
  const [timezone, setTimezone] = useState(
    schedule?.timezone ?? new Intl.DateTimeFormat().resolvedOptions().timeZone,
  );
  const zones = useId();
  return (
    <FormDialog
      operation={schedule ? 'updateSchedule' : 'createSchedule'}
      title={schedule ? `Edit ${schedule.name}` : 'New schedule'}
      verb={schedule ? 'Save' : 'Create'}
      done="Saved."
      isWide
      onClose={onClose}
      inputOf={async (read) => {
        const work = await readWork(read);
        const settings = {
          projectId,
          name: read('name'),
          cron: cron.trim(),
          timezone: read('timezone') ?? 'UTC',
          overlap: OVERLAP_POLICIES.find((policy) => policy === read('overlap')),
          missed: MISSED_POLICIES.find((policy) => policy === read('missed')),
          pauseAfterFailures: numberIn(read('pauseAfterFailures')),
        };
        return schedule
          ? { ...settings, ...asChange(work), scheduleId: schedule.id }
          : { ...settings, ...work };
      }}
    >
      <Field name="name" label="Name">
        <Input required placeholder="Update dependencies" defaultValue={schedule?.name} />
      </Field>
      <FieldRow>
        <Field
          name="cron"
          label="Cron expression"
          hint="Minute, hour, day, month and weekday, or a name like @daily."
        >
          <Input
            required
            className="font-mono"
            value={cron}
            onChange={({ target }) => setCron(target.value)}
          />
        </Field>
        <Field name="timezone" label="Time zone">
          <Input
            list={zones}
            placeholder="UTC"
            value={timezone}
            onChange={({ target }) => setTimezone(target.value)}
          />
          <datalist id={zones}>
            {Intl.supportedValuesOf('timeZone').map((zone) => (
              <option key={zone} value={zone} />
            ))}
          </datalist>
        </Field>
      </FieldRow>
      <Preview cron={cron} timezone={timezone} />
      <WorkFields projectId={projectId} work={schedule}>
        <FieldRow>
          <Field name="overlap" label="If the last run is going">
            <Select defaultValue={schedule?.overlap}>{options(OVERLAP_WORDS)}</Select>
          </Field>
          <Field name="missed" label="Missed firings">
            <Select defaultValue={schedule?.missed}>{options(MISSED_WORDS)}</Select>
          </Field>
          <Field name="pauseAfterFailures" label="Pause after failures" hint="In a row. 0 for never.">
            <Input type="number" placeholder="5" defaultValue={schedule?.pauseAfterFailures} />
          </Field>
        </FieldRow>
      </WorkFields>
    </FormDialog>
  );
}
