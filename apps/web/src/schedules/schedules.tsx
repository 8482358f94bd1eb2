import { Link } from '@tanstack/react-router';
import { CalendarClock, Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { useAll } from '../api/queries';
import { useProjectId, useSearchParam } from '../api/url';
import { FormButton } from '../ui/form-dialog';
import { Page } from '../ui/page';
import { Empty, Loaded } from '../ui/states';
import { Status } from '../ui/status';
import { ROW_LINK, Table } from '../ui/table';
import { When } from '../ui/time';
import { FiringStatus } from './firing-list';
import { ScheduleForm } from './schedule-form';
import { SchedulePanel } from './schedule-panel';
import { workInWords } from './work';

export function Schedules(): ReactNode {
  const projectId = useProjectId();
  const query = useAll('listSchedules', { projectId });
  const [isNew, setNew] = useSearchParam('new');
  const [openId, open] = useSearchParam('schedule');
  const opened = query.data?.find(({ id }) => id === openId);
  const add = (
    <FormButton operation="createSchedule" look="primary" icon={Plus} onClick={() => setNew('schedule')}>
      New schedule
    </FormButton>
  );
  const empty = (
    <Empty icon={CalendarClock} title="No schedules yet" action={add}>
      A schedule starts a prompt, a command or a plan at set times, such as a check of your dependencies each
      Monday.
    </Empty>
  );
  return (
    <Page title="Schedules" actions={query.data?.length !== 0 && add}>
      <Loaded query={query} empty={empty}>
        {(schedules) => (
          <Table
            label="Schedules"
            rows={schedules}
            keyOf={({ id }) => id}
            columns={[
              {
                title: 'Schedule',
                grows: true,
                cell: (schedule) => (
                  <>
                    <Link to="." search={{ schedule: schedule.id }} className={ROW_LINK}>
                      {schedule.name}
                    </Link>
                    <p className="truncate text-xs text-muted">{workInWords(schedule)}</p>
                  </>
                ),
              },
              {
                title: 'When',
                isDetail: true,
                cell: ({ description, timezone }) => (
                  <p className="max-w-80 truncate">
                    {description} ({timezone})
                  </p>
                ),
              },
              {
                title: 'Last run',
                isDetail: true,
                cell: ({ lastRunStatus }) =>
                  lastRunStatus ? <FiringStatus status={lastRunStatus} /> : 'Never',
              },
              {
                title: 'Next',
                cell: ({ enabled, nextRunAt }) =>
                  enabled ? nextRunAt && <When at={nextRunAt} /> : <Status status="paused" />,
              },
            ]}
          />
        )}
      </Loaded>
      {isNew && <ScheduleForm projectId={projectId} onClose={() => setNew(undefined)} />}
      {opened && <SchedulePanel schedule={opened} onClose={() => open(undefined)} />}
    </Page>
  );
}
