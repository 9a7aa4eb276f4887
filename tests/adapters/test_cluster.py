"""On a real Dask cluster of two worker processes."""

import os

import numpy as np
import pytest
from joblib import parallel_config
from sklearn.datasets import make_classification
from sklearn.model_selection import GridSearchCV
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier, ExtraTreeClassifier

from overpick import InputError
from overpick._data.access import packed_errors
from overpick.sklearn import audit_search, estimator_overfitting

distributed = pytest.importorskip("distributed")

X, y = make_classification(80, 6, flip_y=0.2, random_state=0)


def n_tasks_by_process(client):
    def count(dask_worker):
        return os.getpid(), dask_worker.state.executed_count

    return dict(client.run(count).values())


def test_a_cluster_gives_the_answers_of_one_core(tmp_path):
    def refit(**options):
        return estimator_overfitting(
            ExtraTreeClassifier(), X, y, 0.4, n_splits=40, rng=0, **options
        )

    def search():
        grid = GridSearchCV(DecisionTreeClassifier(random_state=0), {"max_depth": [1, 2, 4, 8]})
        return audit_search(grid, X, y, rng=0)

    with (
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            processes=True,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
            local_directory=tmp_path,
        ) as cluster,
        distributed.Client(cluster) as client,
    ):
        refitted = refit(backend="dask")
        n_tasks = n_tasks_by_process(client)
        with parallel_config(backend="dask"):
            searched = search()
            assert sum(n_tasks_by_process(client).values()) > sum(n_tasks.values())
            with pytest.raises(InputError, match=r"split \d+ .*number of classes"):
                estimator_overfitting(SVC(), X, np.arange(80) == 0, n_splits=8, rng=0)

    assert len(n_tasks) == 2
    assert os.getpid() not in n_tasks
    assert min(n_tasks.values()) > 0
    alone = refit()
    assert 0 < alone.probability < 1
    assert refitted.to_dict() == alone.to_dict()
    assert np.array_equal(
        packed_errors(refitted.classifiers).words, packed_errors(alone.classifiers).words
    )
    assert searched.to_dict() == search().to_dict()
