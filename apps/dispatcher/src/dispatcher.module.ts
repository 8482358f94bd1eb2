import { moduleOf } from '@muster/platform';
import { Module } from '@nestjs/common';
import { attemptsFeature } from './attempts/feature';
import { discussionsFeature } from './discussions/feature';
import { plansFeature } from './plans/feature';
import { publishingFeature } from './publishing/feature';
import { restoreFeature } from './restore/feature';
import { retentionFeature } from './retention/feature';
import { tasksFeature } from './tasks/feature';

export const features = [
  attemptsFeature,
  discussionsFeature,
  plansFeature,
  publishingFeature,
  restoreFeature,
  retentionFeature,
  tasksFeature,
];

@Module(moduleOf(features))
export class DispatcherModule {}
