"""What people call their columns. Every pattern is matched against a name's `key`."""

import re
from functools import cached_property, lru_cache

# Trackers put a section before each name, as in eval/correct or inputs.model.
_SECTION = re.compile(r"^((inputs?|outputs?|eval|metrics?|scores?|feedback|metadata)[./](?=\D))+")
_BREAKS = re.compile(r"[\W_]+|(?<=[a-z])(?=[A-Z])")


@lru_cache(maxsize=2**20)  # room for every column of the widest table
def key(name: str) -> str:
    """Return the name in lower case with `_` between its words: "Model Name" is model_name."""
    return _BREAKS.sub("_", _SECTION.sub("", name[:200])).strip("_").casefold()


class Names:
    """A kind of name: `name in kind`."""

    def __init__(self, pattern: str) -> None:
        self._pattern = pattern

    @cached_property
    def _compiled(self) -> re.Pattern[str]:
        return re.compile(self._pattern)  # on first use: most files need only a few

    def __contains__(self, name: str) -> bool:
        return self._compiled.fullmatch(key(name)) is not None

    def __or__(self, other: "Names") -> "Names":
        return Names(f"{self._pattern}|{other._pattern}")


_EXAMPLE = "example|sample|item|instance|question|problem|doc|document|case|test_?case|row|record"
_CANDIDATE = (
    "candidate|model|system|agent|checkpoint|ckpt|method|algorithm|algo|classifier|estimator|llm"
    "|config|configuration|variant|provider|submission|solver|pipeline|approach|policy|experiment"
)
_ID = "id|ids|idx|index|no|nr|num|number|key|uid|uuid"
_VERDICT = (
    "(is_?)?(correct|passed|pass|success|successful|resolved|solved|right)|correctness|ok|hit"
    "|exact_?match|em|match|pass_fail|pass_1|pass_at_1"
)
_SCORE = "score|acc|accuracy|result|outcome|reward|grade|rating|verdict|value|metric_value"
_LOSS = (
    "loss|losses|error|errors|err|wrong|incorrect|failed|failure|mistake|mistakes|misclassified"
    "|mse|rmse|mae|mape|nll|logloss|perplexity|ppl|wer|cer|brier|regret|cross_entropy|bpb"
)
_USAGE = "latency|cost|price|tokens|time|duration|runtime|elapsed|ms|sec|secs|seconds|usd"

# Ids that may repeat, and names that are ids only where their cells do not repeat.
EXAMPLE = Names(rf"(({_EXAMPLE}|task|test|image|input|q)_?)?({_ID})|({_EXAMPLE})(_name)?")
ROW_NUMBER = Names("|unnamed_0|index_level_0")  # as pandas writes its index
MAYBE_EXAMPLE = ROW_NUMBER | Names(
    rf".*_({_ID})|(task|test|file|image)(_?name)?|name|path"
    "|inputs?|prompt|query|text|sentence"
)
CANDIDATE = Names(rf"({_CANDIDATE})s?(_?(name|id|label|version))?")
MAYBE_CANDIDATE = Names(
    r"(prompt|template|run|trial|version|setting|step|epoch)(_?(name|id))?|name|variable"
)
SETTING = Names(
    r"(prompt|template|version|setting|step)(_?(name|id|idx|version|template|variant))?"
    r"|temperature|top_p|lr|learning_rate|(n_|num_)?(few_?)?shots?|params?(_.*)?"
)
ANY_CANDIDATE = CANDIDATE | MAYBE_CANDIDATE | SETTING
SEED = Names(r"((random|train|training)_)?seed(_?id)?")
REPEAT = SEED | Names(
    rf"(repeat|rep|repetition|replicate|seed|run|trial|epoch|attempt|sample)(_?({_ID}))?"
)
CONTENT = Names(r"(question|problem|inputs?|query|sentence)(_text)?|text")
SECTION = Names(r"(task|dataset|benchmark|subject|subset|category|suite|language|fold)(_?name)?")
MEASURE = Names(r"(metric|measure|scorer|filter)(_?name)?")

VERDICT = Names(rf"(metrics?_)?({_VERDICT})")
SCORE = Names(rf"(metrics?_)?({_SCORE})|.*_v\d+_score")
OTHER_SCORE = Names(
    r"f1|f1_score|acc_norm|bleu|chrf|meteor|rouge_?\w*|auc|ndcg|mrr|iou|dice|status|points"
    r"|((answer|context)_)?(precision|recall|relevanc[ey]|similarity)"
    r"|faithfulness|helpfulness|coherence|fluency"
)
LOSS = Names(rf"((is|abs|absolute|sq|squared|log|val|test|eval|has)_)?({_LOSS})(_rate)?")
ANY_SCORE = VERDICT | SCORE | OTHER_SCORE | LOSS
LIKE_LOSS = Names(
    rf"(.*_)?({_LOSS}|distance|toxicity|hallucinat[a-z]+|violations?)(_.*)?|(?!.*reciprocal)(.*_)?rank"
)
USAGE = Names(rf"(.*_)?({_USAGE})|(latency|cost|time|duration|tokens?)_.*")

LABEL = Names(
    r"(true|gold|correct|expected|actual)(_?(label|class|answer|output|value))|labels?|y|y_?true"
    r"|gold|expected|actual|target|truth|ground_?truth|gt|reference|answer|class"
    r"|y_?(test|val|valid|dev|obs)|observed|targets|survived|churn|diagnosis"
)
PREDICTION = Names(
    r"(y_?)?(pred|preds|prediction|predictions|predicted|prob|proba|probability)(_(label|class))?"
    r"|y_?hat|y_score|output|response|model_(answer|output)"
)
LIKE_PREDICTION = Names(r"(.*_)?(preds?|predictions?|predicted|proba?)(_.*)?")
GROUP = Names(r"(group|cluster)s?(_?id)?")
CLUSTER = Names(
    rf".*_({_ID})|repo|repository|patient|user|speaker|author|document|passage|article|story|query"
    "|conversation|session|site|source|topic"
)
STRATUM = Names(r"stratum|strata")
WEIGHT = Names(r"(sample|example)_?weights?")
# Facts about an example, whatever their cells hold.
DETAIL = SEED | Names(
    r"weights?|difficulty|split|fold|epoch|repeat|rep|run|trial|attempt|category|notes?"
    r"|contaminated|flagged|truncated|answerable"
    r"|(is|has)_(?!.*(correct|pass|right|wrong|error|solved|success))[a-z]+"
)
# Facts about an example, unless their cells are 0 or 1: a candidate might have such a name.
MAYBE_DETAIL = Names(
    r"(n|num)_[a-z]+|(.*_)?(length|len|count|chars|words|difficulty|confidence|conf)"
    r"|level|year|date|timestamp|topic|subject|source|comments?|age|size|rank|position"
    r"|temperature|top_p|lr|learning_rate|dropout|weight_decay|batch_size"
)
REMARK = Names(
    r"(.*_)?(errors?|exception|message|reason|remarks?|notes?|tags|metadata)|(unnamed|column)_\d+"
)
TOTAL = Names(
    r"(grand_|sub_?|row_|column_|overall_)?(totals?|sum|mean|average|avg|median|accuracy|score)"
    r"(_(score|accuracy|correct|passed))?|overall|all|count|std|stdev|pass_rate|summe|gesamt"
)
# Totals only where they are the best or the worst of their row.
EXTREME = Names(r"(.*_)?(oracle|any|all|best|worst|max|min|union)(_.*)?")

# Settings that must not end up in a candidate's name.
SECRET = Names(r".*(key|token|secret|password|auth\w*|credentials?|headers?|url|uri|endpoint)")

NUMBERED_EXAMPLE = Names(rf"({_EXAMPLE}|task|test|image|img|ex|q|human_eval)_?\d+")
LIKE_EXAMPLE = NUMBERED_EXAMPLE | Names(r"(e|x|s|t|i|id)_?\d+|[a-z]+_[a-z_]+_\d{4,5}")
LIKE_CANDIDATE = Names(
    rf"({_CANDIDATE}|prompt|run|trial|cand|cfg|clf)_?(\d+|[a-z])|[mcp]_?\d+|baseline|(.*_)?(gpt|claude|llama|gemini|gemma"
    r"|mistral|qwen|deepseek|bert|resnet|xgboost|lightgbm|svm|random_forest)(\d.*|_.*)?"
)

# Columns whose cells are kept as they are spelled, so that 007 is not 7.
_CONVERTED = Names(r"example_(.*_better|predictions|.*_v\d+)")
HOLDS_NAMES = EXAMPLE | MAYBE_EXAMPLE | CANDIDATE | MAYBE_CANDIDATE | GROUP | _CONVERTED
HEADING = EXAMPLE | _CONVERTED | ANY_CANDIDATE | Names("inputs?|task|query|text|score")
_AVERAGE = "score|acc|accuracy|f1|f1_score|auc|precision|recall|bleu|value|result|pass_rate|pass_1"
RUN_AVERAGE = Names(
    rf"((mean|std|avg|best|val|valid|validation|test|train|eval|top_?\d|split\d+)_)+({_AVERAGE})"
)
AVERAGE = RUN_AVERAGE | Names(_AVERAGE)
BENCHMARK = Names(
    "(mmlu|gsm8k|arc|hella_?swag|winogrande|truthful_?qa|bbh|gpqa|if_?eval|human_?eval|mbpp|musr"
    "|piqa|bool_?q|squad|[mqw]nli|sst_?2|mrpc|qqp|rte|imagenet|cifar_?10+|mnist)(_[a-z]+)?"
)
