import { operations, MusterError, type OutputOf, type ParsedInputOf } from '@muster/contracts';
import { Handles } from '@muster/platform';
import { Controller } from '@nestjs/common';
import { SearchRepository } from './search.repository';
import { phrasesIn } from './words';

type Search = typeof operations.searchTranscripts;

@Controller()
export class SearchController {
  constructor(private readonly passages: SearchRepository) {}

  @Handles(operations.searchTranscripts)
  search(input: ParsedInputOf<Search>): Promise<OutputOf<Search>> {
    const phrases = phrasesIn(input.q);
    if (phrases.length === 0) {
      throw MusterError.fromFaults([
        { path: 'q', message: 'Give at least one word or number. Punctuation is not searched.' },
      ]);
    }
    return this.passages.search(phrases, input);
  }
}
