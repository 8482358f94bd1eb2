import { moduleOf } from '@muster/platform';
import { Module } from '@nestjs/common';
import { launchesFeature } from './launches/feature';
import { schedulesFeature } from './schedules/feature';
import { timersFeature } from './timers/feature';
import { triggersFeature } from './triggers/feature';
import { webhooksFeature } from './webhooks/feature';

export const features = [launchesFeature, schedulesFeature, timersFeature, triggersFeature, webhooksFeature];

@Module(moduleOf(features))
export class SchedulerModule {}
