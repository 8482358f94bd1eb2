import { instantSchema } from './common';

test('an offset that PostgreSQL would refuse becomes UTC', () => {
  expect(instantSchema.parse('2026-01-02T00:00:00+23:59')).toBe('2026-01-01T00:01:00.000Z');
  expect(instantSchema.parse('0001-01-01T00:00:00Z')).toBe('0001-01-01T00:00:00.000Z');
});

test.each(['0000-01-01T00:00:00Z', '0001-01-01T00:00:00+01:00', '9999-12-31T23:59:59-01:00', 'soon'])(
  '%s is refused',
  (text) => expect(instantSchema.safeParse(text).error?.issues).toHaveLength(1),
);
