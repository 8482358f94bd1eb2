import { useNavigate, useParams, useSearch } from '@tanstack/react-router';

/** A parameter of the query string. Filters, tabs and open panels live there, so that every view has a URL. */
export function useSearchParam(name: string): [string | undefined, (value: string | undefined) => void] {
  const value = useSearch({ strict: false, select: (search) => search[name] });
  const navigate = useNavigate();
  const set = (next: string | undefined): void =>
    void navigate({
      to: '.',
      search: (search) => ({ ...search, [name]: next || undefined }),
      replace: true,
      resetScroll: false,
    });
  return [value, set];
}

/** For a view under `/projects/$projectId`. */
export function useProjectId(): string {
  return useParams({ from: '/projects/$projectId' }).projectId;
}
