import { declareOperations } from './operation';

export const discussionOperations = declareOperations({});

export const internalDiscussionOperations = declareOperations({});
