import which from 'which';

/** Set by launch.mjs once this process is in namespaces of its own. */
export const IS_ISOLATED = process.env.CHAOS_ISOLATED === 'yes';

export const CAN_PARTITION =
  IS_ISOLATED && ['nft', 'nsenter'].every((program) => which.sync(program, { nothrow: true }));
