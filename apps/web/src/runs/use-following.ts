import { type RefObject, type UIEvent, useLayoutEffect, useRef, useState, type WheelEvent } from 'react';

const NEAR_END_PX = 12;

interface Following {
  isFollowing: boolean;
  setFollowing: (isFollowing: boolean) => void;
  /** For the element that scrolls, which has one child. */
  scroller: {
    ref: RefObject<HTMLDivElement | null>;
    onScrollCapture: (event: UIEvent) => void;
    onWheel: (event: WheelEvent) => void;
  };
}

/** Keeps the end of something that grows in view, until the reader scrolls up. Scrolling to the end takes it up again. */
export function useFollowing(atFirst: boolean): Following {
  const ref = useRef<HTMLDivElement>(null);
  const [isFollowing, setFollowing] = useState(atFirst);
  const last = useRef({ top: 0, height: 0 });

  useLayoutEffect(() => {
    const element = ref.current;
    if (!element || !isFollowing) return;
    const observer = new ResizeObserver(() => {
      element.scrollTop = element.scrollHeight;
      last.current = { top: element.scrollTop, height: element.scrollHeight };
    });
    for (const box of [element, ...element.children]) observer.observe(box);
    return () => observer.disconnect();
  }, [isFollowing]);

  const onScrollCapture = ({ target, currentTarget }: UIEvent): void => {
    if (target !== currentTarget) return;
    const { scrollTop: top, scrollHeight: height, clientHeight } = currentTarget;
    // A change of height moves it too, and that is not the reader's doing.
    const moved = height === last.current.height ? top - last.current.top : 0;
    const isAtEnd = height - top - clientHeight <= NEAR_END_PX;
    if (moved < 0 && !isAtEnd) setFollowing(false);
    if (moved > 0 && isAtEnd) setFollowing(true);
    last.current = { top, height };
  };
  const onWheel = ({ deltaY, currentTarget }: WheelEvent): void => {
    if (deltaY < 0 && currentTarget.scrollTop > 0) setFollowing(false);
  };
  return { isFollowing, setFollowing, scroller: { ref, onScrollCapture, onWheel } };
}
