"""The earlier waves that each question of the current wave is compared with."""

from collections.abc import Collection, Iterable, Iterator
from itertools import product

from stagewise.analysis.tracking.breakdowns import has_breakdown
from stagewise.analysis.trends.wave_pair import WavePair, WeightedWave
from stagewise.preprocessing.wave import Wave

type SamplePair = WavePair[WeightedWave]
# A variable's name; a multiple-response set and one of its choices; or (variable, "by", breakdown).
type Question = str | tuple[str, ...]


class WaveHistory:
    """The current `wave`, with the first and the last earlier wave that asked each question.

    An outcome's sample is the respondents who answered it, so that its figures are those of its own
    tables. Every other question's is the whole wave.
    """

    def __init__(
        self,
        wave: Wave,
        outcomes: Collection[str],
        breakdowns: Collection[str],
        minimum_base: int,
        earlier: WaveHistory | None,
    ) -> None:
        self.wave, self.minimum_base = wave, minimum_base
        whole_wave = WeightedWave(wave)
        choices = [(name, str(choice)) for name, frame in wave.mentions.items() for choice in frame]
        questions: list[Question] = [*wave.variables, *choices]
        self._samples = dict.fromkeys(questions, whole_wave)
        for name in wave.variables.keys() & outcomes:
            self._samples[name] = WeightedWave(wave.select_rows(wave.get_level_codes(name) >= 0))
        asked_breakdowns = [name for name in breakdowns if has_breakdown(wave, name)]
        for name, breakdown in product(wave.variables, asked_breakdowns):
            self._samples[name, "by", breakdown] = self._samples[name]
        self._first: dict[Question, WeightedWave] = {}
        self._previous: dict[Question, WeightedWave] = {}
        if earlier:
            has_values = earlier.wave.answers.notna().any().to_dict()
            asked = {
                key: item for key, item in earlier._samples.items() if has_values.get(key, True)
            }
            self._first, self._previous = asked | earlier._first, earlier._previous | asked
        self._pairs: dict[tuple[WeightedWave, WeightedWave], SamplePair] = {}

    def get_sample(self, question: Question) -> WeightedWave:
        return self._samples[question]

    def find_previous(self, question: Question) -> SamplePair | None:
        """Pair the wave with the last earlier one that asked `question`, if any."""
        return self._find_pair(self._previous, question)

    def find_first(self, question: Question) -> SamplePair | None:
        """Pair the wave with the first earlier one that asked `question`, if any."""
        return self._find_pair(self._first, question)

    def _find_pair(
        self, earlier: dict[Question, WeightedWave], question: Question
    ) -> SamplePair | None:
        if question not in earlier:
            return None
        samples = earlier[question], self._samples[question]
        if samples not in self._pairs:
            self._pairs[samples] = WavePair(*samples, self.minimum_base)
        return self._pairs[samples]


def iterate_histories(
    waves: Iterable[Wave], outcomes: Collection[str], breakdowns: Collection[str], minimum_base: int
) -> Iterator[WaveHistory]:
    """Yield each of `waves`. One stays in memory only while it is a question's first or last."""
    history = None
    for wave in waves:
        yield (history := WaveHistory(wave, outcomes, breakdowns, minimum_base, history))
