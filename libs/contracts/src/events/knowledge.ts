export const knowledgeEvents = {};
