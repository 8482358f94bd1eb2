import { useNavigate } from '@tanstack/react-router';
import { useEffect, useEffectEvent, useRef } from 'react';
import { FLEET_PLACES, placesIn, useCurrentProject } from './places';

const CHORD_MS = 1500;

/** Ctrl-K, ⌘K or a slash opens the palette. G and then a place's key goes there. */
export function useShortcuts(openPalette: () => void): void {
  const navigate = useNavigate();
  const places = [...FLEET_PLACES, ...placesIn(useCurrentProject()?.id)];
  const chordBegan = useRef(-Infinity);
  const onKey = useEffectEvent((event: KeyboardEvent) => {
    const { key, metaKey, ctrlKey, altKey, target, timeStamp } = event;
    const isTyping =
      target instanceof Element && target.closest('input, textarea, select, [role=dialog], [role=menu]');
    const isPlain = !isTyping && !metaKey && !ctrlKey && !altKey;
    if ((key === 'k' && (metaKey || ctrlKey)) || (key === '/' && isPlain)) {
      event.preventDefault();
      return openPalette();
    }
    const place =
      isPlain && timeStamp - chordBegan.current < CHORD_MS && places.find((each) => each.key === key);
    chordBegan.current = isPlain && key === 'g' ? timeStamp : -Infinity;
    if (place) void navigate(place.link);
  });
  useEffect(() => {
    window.addEventListener('keydown', onKey);
    return () => window.removeEventListener('keydown', onKey);
  }, []);
}
