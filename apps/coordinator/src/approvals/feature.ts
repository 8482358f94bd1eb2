import type { Feature } from '@muster/platform';
import { ApprovalDesk } from './approval-desk';
import { ApprovalEscalator } from './approval-escalator';
import { ApprovalTables } from './approval-tables.migration';
import { ApprovalsController } from './approvals.controller';
import { ApprovalsRepository } from './approvals.repository';
import { ApprovalsService } from './approvals.service';
import { GrantsRepository } from './grants.repository';
import { GrantsService } from './grants.service';
import { PermissionsController } from './permissions.controller';
import { PermissionsService } from './permissions.service';
import { Standings } from './standings';

export const approvalsFeature: Feature = {
  controllers: [ApprovalsController, PermissionsController],
  providers: [
    ApprovalDesk,
    ApprovalEscalator,
    ApprovalsRepository,
    ApprovalsService,
    GrantsRepository,
    GrantsService,
    PermissionsService,
    Standings,
  ],
  migrations: [ApprovalTables],
};
