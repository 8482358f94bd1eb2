import { type Output, SEVERITIES } from '@muster/contracts';
import type { ReactNode } from 'react';
import { itemsIn } from '../ui/field-text';
import { Field, Input, Select } from '../ui/form';
import { FieldRow, FormDialog, MoreFields } from '../ui/form-dialog';
import { sentenceCase } from '../ui/status';
import { ProjectOptions } from './cells';

interface Props {
  onDone: (webhook: Output<'createWebhook'>) => void;
  onClose: () => void;
}

export function WebhookForm({ onDone, onClose }: Props): ReactNode {
  return (
    <FormDialog
      operation="createWebhook"
      title="New webhook"
      verb="Create"
      done="Saved."
      onDone={onDone}
      onClose={onClose}
      inputOf={(read) => ({
        name: read('name') ?? '',
        url: read('url') ?? '',
        format: read('format') === 'slack' ? 'slack' : 'standard',
        minSeverity: SEVERITIES.find((severity) => severity === read('minSeverity')),
        projectId: read('projectId'),
        events: read('events') && itemsIn(read('events')),
      })}
    >
      <FieldRow>
        <Field name="name" label="Name">
          <Input required placeholder="team-chat" />
        </Field>
        <Field name="format" label="Format">
          <Select>
            <option value="standard">Signed JSON</option>
            <option value="slack">Slack</option>
          </Select>
        </Field>
      </FieldRow>
      <Field name="url" label="URL" hint="It is kept as a secret, and never shown again.">
        <Input required type="url" />
      </Field>
      <MoreFields>
        <FieldRow>
          <Field name="projectId" label="Project">
            <Select>
              <option value="">All projects</option>
              <ProjectOptions />
            </Select>
          </Field>
          <Field name="minSeverity" label="Least severity">
            <Select>
              {SEVERITIES.map((severity) => (
                <option key={severity} value={severity}>
                  {sentenceCase(severity)}
                </option>
              ))}
            </Select>
          </Field>
        </FieldRow>
        <Field name="events" label="Events" hint="With commas between them. Empty for notifications.">
          <Input className="font-mono" />
        </Field>
      </MoreFields>
    </FormDialog>
  );
}
