// Keeps V8's compiled code from one run for the next, which Node 20 does not do by itself.
const fs = require('node:fs');
const { dirname, join } = require('node:path');
const { cachedDataVersionTag } = require('node:v8');
const { Script } = require('node:vm');
const { crc32 } = require('node:zlib');

/** Late enough for a service to have started, and before V8 drops the code that only its start ran. */
const SAVE_AFTER_MS = 10_000;
const CHECKSUM_BYTES = 4;
const WRITABLE_BY_OTHERS = 0o022;

/** The cache only saves time, so no failure of it may stop a command. */
function attempt(action) {
  try {
    return action();
  } catch {
    return undefined;
  }
}

/** V8 runs cached code unchecked, so `folder` is used only if nobody but `owner` can write to it. */
exports.cachingCompiler = (folder, owner) => {
  const scripts = [];
  let saveTimer;

  function isTrusted(path) {
    const { uid, mode } = fs.lstatSync(path);
    return uid === owner && (mode & WRITABLE_BY_OTHERS) === 0;
  }

  function read(file, seed) {
    if (!isTrusted(dirname(folder)) || !isTrusted(folder)) return undefined;
    const stored = fs.readFileSync(file);
    const data = stored.subarray(CHECKSUM_BYTES);
    return stored.readUInt32BE() === crc32(data, seed) ? data : undefined;
  }

  function write({ script, file, seed }) {
    const data = script.createCachedData();
    const checksum = Buffer.alloc(CHECKSUM_BYTES);
    checksum.writeUInt32BE(crc32(data, seed));
    const draft = `${file}.${process.pid}.tmp`;
    try {
      fs.writeFileSync(draft, Buffer.concat([checksum, data]), { mode: 0o644, flag: 'wx' });
      fs.renameSync(draft, file);
    } finally {
      fs.rmSync(draft, { force: true });
    }
  }

  /** Writes the hits too: a command that is new to the cache has run more of the chunks that it shares. */
  function save() {
    clearTimeout(saveTimer);
    saveTimer = undefined;
    if (process.geteuid() !== owner) return;
    for (const path of [dirname(folder), folder]) {
      attempt(() => fs.mkdirSync(path, { mode: 0o755 }));
      if (!isTrusted(path)) return;
    }
    fs.accessSync(folder, fs.constants.W_OK);
    for (const entry of scripts) attempt(() => write(entry));
  }

  process.once('exit', () => saveTimer && attempt(save));

  return (name, source, origin) => {
    const file = join(folder, `${name}.${cachedDataVersionTag()}`);
    // Cached code also holds the place that stack traces name.
    const seed = crc32(JSON.stringify(origin), crc32(source));
    const cachedData = attempt(() => read(file, seed));
    const script = new Script(source.toString(), { ...origin, cachedData });
    scripts.push({ script, file, seed });
    if (!cachedData || script.cachedDataRejected) {
      clearTimeout(saveTimer);
      saveTimer = setTimeout(() => attempt(save), SAVE_AFTER_MS).unref();
    }
    return script;
  };
};
