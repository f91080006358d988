# The names that `__init__.py` imports on first use. As import statements there, they would make
# every job of the workflow depend on the whole package; see `runtime/fingerprints.py`.

from stagewise.api.classifier import StagedTreeClassifier as StagedTreeClassifier
from stagewise.api.fit import Fit as Fit
from stagewise.api.learning import best_order as best_order
from stagewise.api.learning import bootstrap as bootstrap
from stagewise.api.learning import learn as learn
from stagewise.api.learning import precedence as precedence
from stagewise.api.model import StagedTree as StagedTree
from stagewise.api.model import load as load
from stagewise.api.model import random_tree as random_tree
from stagewise.api.priorities import estimate_priorities as estimate_priorities
from stagewise.api.results import Results as Results
from stagewise.api.results import load_results as load_results
from stagewise.errors import InputError as InputError
from stagewise.trees.model.comparison import compute_lr_test as compute_lr_test
from stagewise.trees.model.distances import hamming_distance as hamming_distance
from stagewise.trees.model.distances import intervention_distance as intervention_distance

__version__: str
