import { type EventNotification, isAtLeast, isNotificationType } from '@muster/contracts';
import { type LinkProps, useNavigate } from '@tanstack/react-router';
import { useFeed } from '../api/feed';
import { createSetting } from '../api/store';
import { sentenceCase } from '../ui/status';
import { toast } from '../ui/toasts';

export const notifications = createSetting('notifications');

export async function toggleNotifications(): Promise<void> {
  if (notifications.get()) return notifications.set(null);
  if (!('Notification' in window) || (await Notification.requestPermission()) !== 'granted')
    return toast(
      'The browser does not allow notifications here. They need HTTPS or localhost, and your permission.',
      'bad',
    );
  notifications.set('on');
  toast('While a tab is open, you are notified of what needs you.');
}

function placeOf(
  { event_type, task_id: taskId }: EventNotification,
  projectId: string | undefined,
): LinkProps {
  if (event_type === 'approval_waiting') return { to: '/approvals' };
  return projectId && taskId
    ? { to: '/projects/$projectId/tasks/$taskId', params: { projectId, taskId } }
    : { to: '/' };
}

export function useNotifications(): void {
  const navigate = useNavigate();
  useFeed(({ id, type, data, projectId }, isFirstHand) => {
    if (!isFirstHand || !notifications.get() || !isNotificationType(type)) return;
    const notice = data as EventNotification;
    if (!isAtLeast(notice.severity, 'warning')) return;
    const shown = new Notification(sentenceCase(type), { body: notice.message, tag: id });
    shown.onclick = () => {
      window.focus();
      void navigate(placeOf(notice, projectId));
    };
  });
}
