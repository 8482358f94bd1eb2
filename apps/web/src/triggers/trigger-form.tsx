import {
  FEED_TYPES,
  ON_DOCUMENT_INGESTED,
  type Output,
  SIGNATURE_SCHEMES,
  type Trigger,
} from '@muster/contracts';
import { type ReactNode, useId, useState } from 'react';
import { itemsIn, numberIn } from '../ui/field-text';
import { Field, Input, Select, Textarea } from '../ui/form';
import { FieldRow, FormDialog } from '../ui/form-dialog';
import { asChange, readWork } from '../schedules/work';
import { WorkFields } from '../schedules/work-fields';
import { filterIn, filterText } from './filter-text';

interface Props {
  projectId: string;
  /** None for a new one. */
  trigger?: Trigger;
  onDone?: (trigger: Output<'createTrigger'>) => void;
  onClose: () => void;
}

export function TriggerForm({ projectId, trigger, onDone, onClose }: Props): ReactNode {
  const [webhook, setWebhook] = useState(trigger?.webhook);
  const events = useId();
  return (
    <FormDialog
      operation={trigger ? 'updateTrigger' : 'createTrigger'}
      title={trigger ? `Edit ${trigger.name}` : 'New trigger'}
      verb={trigger ? 'Save' : 'Create'}
      done="Saved."
      isWide
      onDone={onDone}
      onClose={onClose}
      inputOf={async (read) => {
        const work = await readWork(read);
        const settings = {
          projectId,
          name: trigger?.name ?? read('name') ?? '',
          on: itemsIn(read('on')),
          filter:
            (read('filter') ?? '') === filterText(trigger?.filter) ? undefined : filterIn(read('filter')),
          maxRounds: numberIn(read('maxRounds')),
          maxPerHour: numberIn(read('maxPerHour')),
        };
        return trigger
          ? { ...settings, ...asChange(work) }
          : { ...settings, ...work, webhook, secret: read('secret') };
      }}
    >
      {!trigger && (
        <FieldRow>
          <Field name="name" label="Name">
            <Input required placeholder="review-pushes" />
          </Field>
          <Field name="webhook" label="Source">
            <Select
              onChange={({ target }) =>
                setWebhook(SIGNATURE_SCHEMES.find((scheme) => scheme === target.value))
              }
            >
              <option value="">An event in Muster</option>
              <option value="github">A GitHub webhook</option>
              <option value="gitlab">A GitLab webhook</option>
              <option value="standard">A standard webhook</option>
            </Select>
          </Field>
        </FieldRow>
      )}
      <Field
        name="on"
        label="Events"
        hint={`With commas between them. ${webhook ? 'Empty for all that the sender has.' : ''}`}
      >
        <Input
          required={!webhook}
          list={webhook ? undefined : events}
          className="font-mono"
          placeholder={webhook ? 'push' : ON_DOCUMENT_INGESTED}
          defaultValue={trigger?.on?.join(', ')}
        />
        <datalist id={events}>
          {FEED_TYPES.map((type) => (
            <option key={type} value={type} />
          ))}
        </datalist>
      </Field>
      <Field
        name="filter"
        label="Only if"
        hint="One path=value of the payload a line. * stands for any text. Repeat a path to allow either value."
      >
        <Textarea
          rows={2}
          spellCheck={false}
          className="font-mono"
          placeholder={webhook ? 'ref=refs/heads/main' : 'data.name=specs/*'}
          defaultValue={filterText(trigger?.filter)}
        />
      </Field>
      <WorkFields projectId={projectId} work={trigger}>
        {webhook && !trigger && (
          <Field name="secret" label="The sender's secret" hint="Leave it empty to have one made.">
            <Input type="password" autoComplete="new-password" />
          </Field>
        )}
        <FieldRow>
          <Field name="maxPerHour" label="Most firings an hour">
            <Input
              type="number"
              placeholder="10000"
              required={trigger?.maxPerHour !== undefined}
              defaultValue={trigger?.maxPerHour}
            />
          </Field>
          <Field name="maxRounds" label="Most rounds" hint="With 1, it never fires on what it brought about.">
            <Input
              type="number"
              placeholder="1"
              required={trigger?.maxRounds !== undefined}
              defaultValue={trigger?.maxRounds}
            />
          </Field>
        </FieldRow>
      </WorkFields>
    </FormDialog>
  );
}
