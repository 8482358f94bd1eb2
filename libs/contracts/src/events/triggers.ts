export const triggerEvents = {};
