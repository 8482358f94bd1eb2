export const scheduleEvents = {};
