#!/bin/sh
# Usage: check.sh ENV lint|test, where ENV is a conda environment with pyspark, Java, ruff and mypy.
set -eu
env=$(cd "$1" && pwd)
export PATH="$env/bin:$PATH" JAVA_HOME="$env/lib/jvm" PYSPARK_PYTHON="$env/bin/python"
cd "$(dirname "$0")"

case $2 in
lint)
	ruff check .
	ruff format --check .
	mypy .
	;;
test)
	# A local cluster's workers look for these two; only an unpacked Spark release sets them itself.
	SPARK_HOME=$(find_spark_home.py)
	export SPARK_HOME SPARK_SCALA_VERSION=2.13
	python -m unittest -v
	;;
*)
	echo "usage: check.sh ENV lint|test" >&2
	exit 2
	;;
esac
