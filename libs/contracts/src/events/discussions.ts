export const discussionEvents = {};
