import { z } from 'zod';
import { CoderError } from './errors';
import type { CoderHttp } from './http';
import type { CoderTemplate, NewCoderTask } from './types';

const NAMES_SHOWN = 20;

const templatesSchema = z.array(
  z.object({
    name: z.string(),
    display_name: z.string().default(''),
    description: z.string().default(''),
    active_version_id: z.string(),
  }),
);
// Coder's presets have no JSON names of their own, so they come with Go's.
const presetsSchema = z.array(z.object({ ID: z.string(), Name: z.string() })).nullable();

function choose<T>(what: string, wanted: string | undefined, all: T[], nameOf: (one: T) => string): T {
  const matches = all.filter((one) => !wanted || nameOf(one).toLowerCase() === wanted.toLowerCase());
  if (matches.length === 1 && matches[0]) return matches[0];
  const problem = wanted
    ? `Coder has ${matches.length ? 'more than one' : 'no'} ${what} "${wanted}".`
    : `Name a Coder ${what}.`;
  const names = all.slice(0, NAMES_SHOWN).map(nameOf).join(', ') || 'none';
  throw new CoderError('VALIDATION_ERROR', `${problem} It has: ${names}.`);
}

export async function listTemplates(http: CoderHttp): Promise<CoderTemplate[]> {
  const templates = await http.get('/api/v2/templates', templatesSchema);
  return templates.map(({ name, display_name, description }) => ({
    name,
    displayName: display_name || name,
    description,
  }));
}

/** The ids that stand for a template and a preset. Without a name: the only template that can run tasks. */
export async function findTemplateIds(
  http: CoderHttp,
  { template, preset }: NewCoderTask,
): Promise<{ template_version_id: string; template_version_preset_id?: string }> {
  const templates = await http.get(
    `/api/v2/templates${template ? '' : '?q=has-ai-task:true'}`,
    templatesSchema,
  );
  const version = choose('template', template, templates, ({ name }) => name).active_version_id;
  if (!preset) return { template_version_id: version };
  const presets = await http.get(`/api/v2/templateversions/${version}/presets`, presetsSchema);
  const { ID } = choose('preset', preset, presets ?? [], ({ Name }) => Name);
  return { template_version_id: version, template_version_preset_id: ID };
}
