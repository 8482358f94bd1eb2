import { EventEmitter } from 'node:events';
import { endOnSilence } from './through-gateway';

function watchedSocket() {
  const socket = Object.assign(new EventEmitter(), { terminate: jest.fn() });
  endOnSilence(socket as never);
  return socket;
}

beforeEach(() => jest.useFakeTimers());
afterEach(() => jest.useRealTimers());

test('a connection ends after 20 s without a message', () => {
  const socket = watchedSocket();
  jest.advanceTimersByTime(19_000);
  socket.emit('message');
  jest.advanceTimersByTime(19_000);
  expect(socket.terminate).not.toHaveBeenCalled();
  jest.advanceTimersByTime(1000);
  expect(socket.terminate).toHaveBeenCalled();
});

test('a connection outlives a sleep, after which each timer fires once', () => {
  const socket = watchedSocket();
  jest.runOnlyPendingTimers();
  expect(socket.terminate).not.toHaveBeenCalled();
});
