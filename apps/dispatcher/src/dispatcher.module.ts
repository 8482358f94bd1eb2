import { moduleOf } from '@muster/platform';
import { Module } from '@nestjs/common';
import { attemptsFeature } from './attempts/feature';
import { discussionsFeature } from './discussions/feature';
import { plansFeature } from './plans/feature';
import { publishingFeature } from './publishing/feature';
import { tasksFeature } from './tasks/feature';

export const features = [attemptsFeature, discussionsFeature, plansFeature, publishingFeature, tasksFeature];

@Module(moduleOf(features))
export class DispatcherModule {}
