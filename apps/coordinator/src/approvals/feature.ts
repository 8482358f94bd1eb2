import type { Feature } from '@muster/platform';
import { PermissionsController } from './permissions.controller';

export const approvalsFeature: Feature = {
  controllers: [PermissionsController],
};
