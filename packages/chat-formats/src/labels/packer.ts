// Packing joins short samples into inputs of nearly full length, so that little of a batch is padding. Samples stay whole,
// and with them their pictures.
import { IGNORED_LABEL, type LabelledTokens, type OptionNames, optionChecks, phrase } from "@x/contracts";
import { ChatError } from "../chat-error.js";

/** Options of `createPacker`. */
export interface PackerOptions {
  /** The most tokens in a pack. */
  readonly maxLength: number;
  /** How many samples are held and fitted together. Default: 1,000. */
  readonly window?: number;
}

/** Several samples as one input. */
export interface Pack<Sample> {
  readonly ids: Int32Array;
  /** The first token of each sample is masked, so that no sample is trained to predict the next. */
  readonly labels: Int32Array;
  /** They start from 0 in each sample, which is how attention kernels find the boundaries. */
  readonly positionIds: Int32Array;
  readonly samples: readonly Sample[];
}

/** Takes samples, and returns the packs that are finished. */
export interface Packer<Sample> {
  /** The samples of one row, given as a list, share a pack if they fit in one. */
  push(samples: Sample | readonly Sample[]): Pack<Sample>[];
  end(): Pack<Sample>[];
}

const PACKER_OPTIONS: OptionNames<PackerOptions> = { maxLength: true, window: true };

/**
 * Packs samples by best fit, longest first, within a window of bounded size. No sample is split.
 *
 * @example
 * const packer = createPacker({ maxLength: 4096 });
 * const packs = [...samples.flatMap((sample) => packer.push(sample)), ...packer.end()];
 */
export function createPacker<Sample extends LabelledTokens>(options: PackerOptions): Packer<Sample> {
  const { maxLength, window = 1000 } = optionChecks(ChatError).known(options, PACKER_OPTIONS);
  const check = optionChecks(ChatError);
  check.count("maxLength", maxLength, 1);
  check.count("window", window, 1);
  const held: Bundle<Sample>[] = [];
  let heldSamples = 0;
  function end(): Pack<Sample>[] {
    heldSamples = 0;
    return fitBest(held.splice(0), maxLength).map(join);
  }
  return {
    push(given: Sample | readonly Sample[]): Pack<Sample>[] {
      const samples = "ids" in given ? [given] : [...given];
      const tooLong = samples.find(({ ids }) => ids.length > maxLength);
      if (tooLong) {
        throw new ChatError(
          "limit-exceeded",
          phrase`a sample of ${tooLong.ids.length} tokens does not fit in a pack of ${maxLength}. Cut it first`,
        );
      }
      const length = lengthOf(samples);
      if (length > maxLength) for (const sample of samples) held.push({ samples: [sample], length: sample.ids.length });
      else if (samples.length > 0) held.push({ samples, length });
      heldSamples += samples.length;
      return heldSamples < window ? [] : end();
    },
    end,
  };
}

/** Samples that go into one pack. */
interface Bundle<Sample> {
  readonly samples: readonly Sample[];
  readonly length: number;
}

function lengthOf(samples: readonly LabelledTokens[]): number {
  return samples.reduce((sum, { ids }) => sum + ids.length, 0);
}

interface Bin<Sample> {
  room: number;
  readonly samples: Sample[];
}

function fitBest<Sample>(bundles: Bundle<Sample>[], maxLength: number): Sample[][] {
  const bins: Bin<Sample>[] = [];
  let best: Bin<Sample> | undefined;
  let lastLength = -1;
  for (const { samples, length } of bundles.sort((first, second) => second.length - first.length)) {
    // The tightest bin for a length is still the tightest after it has taken one, for as long as another fits.
    if (!best || length !== lastLength || best.room < length) {
      best = findTightest(bins, length) ?? bins[bins.push({ room: maxLength, samples: [] }) - 1];
    }
    lastLength = length;
    best.room -= length;
    for (const sample of samples) best.samples.push(sample);
  }
  return bins.map((bin) => bin.samples);
}

function findTightest<Sample>(bins: readonly Bin<Sample>[], length: number): Bin<Sample> | undefined {
  let best: Bin<Sample> | undefined;
  for (const bin of bins) if (bin.room >= length && (!best || bin.room < best.room)) best = bin;
  return best;
}

function join<Sample extends LabelledTokens>(samples: readonly Sample[]): Pack<Sample> {
  const length = lengthOf(samples);
  const [ids, labels, positionIds] = [new Int32Array(length), new Int32Array(length), new Int32Array(length)];
  let start = 0;
  for (const sample of samples) {
    ids.set(sample.ids, start);
    labels.set(sample.labels, start);
    labels[start] = IGNORED_LABEL;
    const count = sample.ids.length;
    for (let at = 0; at < count; at++) positionIds[start + at] = at;
    start += count;
  }
  return { ids, labels, positionIds, samples };
}
