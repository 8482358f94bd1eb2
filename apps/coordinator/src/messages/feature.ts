import type { Feature } from '@muster/platform';
import { MailRoom } from './mail-room';
import { MessageTable } from './message-table.migration';
import { MessagesController } from './messages.controller';
import { MessagesRepository } from './messages.repository';
import { MessagesService } from './messages.service';

export const messagesFeature: Feature = {
  controllers: [MessagesController],
  providers: [MailRoom, MessagesRepository, MessagesService],
  migrations: [MessageTable],
};
