import os
import sys

import pytest

MAX_RESULT_BYTES = 2 << 20


def spark_master():
    if not (master := os.environ.get("LOCKEDROOM_TEST_SPARK_MASTER")):
        pytest.skip("needs a Spark cluster: run it under .ci/with-servers")
    return master


@pytest.fixture(scope="package")
def spark():
    """The caller's own session. Spark fails any job that sends its driver more than a little."""
    master = spark_master()
    from pyspark.sql import SparkSession

    settings = {
        "spark.driver.maxResultSize": MAX_RESULT_BYTES,
        "spark.task.maxFailures": 1,
        "spark.ui.enabled": False,
        "spark.ui.showConsoleProgress": False,
        "spark.log.level": "FATAL",
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        with SparkSession.builder.master(master).config(map=settings).getOrCreate() as session:
            yield session


def assert_same(found, expected):
    assert type(found) is type(expected)
    assert found.summary() == expected.summary()
    if expected.has_rows:
        assert found.to_arrow().to_pandas().equals(expected.to_arrow().to_pandas())
