import ipaddr from 'ipaddr.js';

type Address = ipaddr.IPv4 | ipaddr.IPv6;

const GLOBAL_IPV6 = ipaddr.parseCIDR('2000::/3');
/** Azure's host services answer on this address, which is in no reserved range. */
const AZURE_PLATFORM = '168.63.129.16';
const RANGE_WORDS: Record<string, string> = {
  loopback: 'a loopback',
  linkLocal: 'a link-local',
  private: 'a private',
  uniqueLocal: 'a private',
  carrierGradeNat: 'a private',
};

function isWithin(address: Address, range: string): boolean {
  const [base, bits] = range.includes('/') ? ipaddr.parseCIDR(range) : [ipaddr.process(range), undefined];
  return base.kind() === address.kind() && address.match(base, bits ?? base.toByteArray().length * 8);
}

/** Why nothing may be sent to an IP address. Undefined for a public one, and for one that an admin has allowed. */
export function whyRefused(ip: string, allowedRanges: readonly string[]): string | undefined {
  // This reads an IPv4 address that is written as IPv6 as what it is.
  const address = ipaddr.process(ip);
  const isGlobal = address.range() === 'unicast' && (address.kind() === 'ipv4' || address.match(GLOBAL_IPV6));
  const isPublic = isGlobal && !isWithin(address, AZURE_PLATFORM);
  if (isPublic || allowedRanges.some((range) => isWithin(address, range))) return undefined;
  const plain = address.toString();
  return `${plain} is ${RANGE_WORDS[address.range()] ?? 'a reserved'} address. An admin can allow it with "muster webhooks allow ${plain}".`;
}
