export const holdEvents = {};
