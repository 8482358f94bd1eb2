import { type RefObject, useEffect, useLayoutEffect, useRef, useState } from 'react';

/** Long enough to see that something has moved, and to stop a finger that is on its way. */
const SETTLE_MS = 700;

/** Scrolling does not change it. */
function placeOf(element: HTMLElement | null): number {
  return element ? element.offsetTop + placeOf(element.offsetParent as HTMLElement | null) : 0;
}

/** Whether the element has stood where it is for a moment. A press on one that has not was meant for something else. */
export function useSteady(element: RefObject<HTMLElement | null>): boolean {
  const [place, setPlace] = useState<number>();
  const [isSteady, setIsSteady] = useState(false);
  const lastPlace = useRef<number>(undefined);
  const [look] = useState(() => (): void => {
    const now = placeOf(element.current);
    if (now === lastPlace.current) return;
    lastPlace.current = now;
    setPlace(now);
    setIsSteady(false);
  });

  useLayoutEffect(look);
  useEffect(() => {
    // Whatever pushes it along changes the size of something around it.
    const observer = new ResizeObserver(look);
    for (let around = element.current; around; around = around.parentElement) observer.observe(around);
    return () => observer.disconnect();
  }, [element, look]);
  useEffect(() => {
    if (isSteady) return;
    const timer = setTimeout(() => setIsSteady(true), SETTLE_MS);
    return () => clearTimeout(timer);
  }, [place, isSteady]);
  return isSteady;
}
