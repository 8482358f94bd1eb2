import { VERSION } from '@muster/contracts';
import { ConfigError } from '../config';

/** A later version has changed the database in ways that this one does not know. Waiting would not help. */
export class NewerDatabaseError extends ConfigError {
  constructor(database: string, unknownMigrations: string[]) {
    super(
      `The database ${database} was upgraded by a newer Muster than this one (${VERSION}), which does not know ` +
        `${unknownMigrations.join(', ')}. Nothing was changed. Run the newer version, or restore a backup ` +
        'from before the upgrade.',
    );
  }
}
