# Each target sets up what it needs, in .venv. A sourced ROS 2 is used when there is one.
PYTHON ?= python3

ENV := .venv/env.sh
RUN := . $(ENV) &&
KILTED := .venv-kilted/env.sh
BENCHMARKS := $(filter-out soak _%,$(basename $(notdir $(wildcard tools/bench/*.py))))

# A ROS installation's pytest plugins fail under a current pytest, and none is needed.
export PYTEST_DISABLE_PLUGIN_AUTOLOAD := 1
# uv installs no bytecode. Without a cache, every node that a test starts compiles NumPy and rclpy.
unexport PYTHONDONTWRITEBYTECODE
# ARGS="-n 0" runs the tests in one process.
PYTEST := -m pytest -p xdist -n auto --dist loadgroup
ROBOTS := .venv/robots
KERNELS := setup.py -q build_ext --inplace

.PHONY: demo panel test test-quick test-kilted test-oldest test-newest lint docs accuracy bench soak setup

demo: setup
	$(RUN) python -m tools.demo

# ARGS go to the panel, as in ARGS="--port 9000".
panel: setup
	$(RUN) python -m tools.closed_loop.shift $(ARGS)

test: setup $(ROBOTS)
	$(RUN) python $(PYTEST) $(ARGS)

test-quick: setup
	$(RUN) python $(PYTEST) -m "not slow" $(ARGS)

# The ROS tests, on Kilted's wheels.
test-kilted: $(KILTED)
	. $(KILTED) && python $(KERNELS) && python $(PYTEST) test/ros $(ARGS)

# The tests that need no ROS, on the Python, NumPy, SciPy and Cython of Humble and of Lyrical.
test-oldest test-newest: test-%: .venv/%/ready
	env -u PYTHONPATH .venv/$*/bin/python $(KERNELS)
	env -u PYTHONPATH .venv/$*/bin/python $(PYTEST) $(ARGS)

lint: $(ENV)
	$(RUN) ruff check . && ruff format --check . && mypy

# Rewrites config/default.yaml and docs/reference.md from the parameter schema.
docs: $(ENV)
	$(RUN) python -m tools.reference

# ARGS=--quick is a short check, and ARGS=--help lists the rest.
accuracy: setup $(ROBOTS)
	$(RUN) python -m tools.accuracy $(ARGS)

bench: setup
	$(RUN) for name in $(BENCHMARKS); do python -m tools.bench.$$name || failed=1; done; \
		exit $${failed:-0}

soak: setup
	$(RUN) python -m tools.bench.soak $(ARGS)

# Builds the kernels beside their sources; only those that have changed.
setup: $(ENV)
	$(RUN) python $(KERNELS)

$(ENV) $(KILTED): setup.cfg package.xml CMakeLists.txt tools/set_up.py tools/colcon-requirements.txt \
		$(wildcard msg/* resource/* tools/closed_loop/sim_arm_msgs/*/*) \
		$(wildcard launch/*.py config/*.rviz config/presets/*)
	$(PYTHON) tools/set_up.py $(if $(filter $(KILTED),$@),--kilted)

# The links of the simulated fleet. They take 400 MB, so the demo does not wait for them.
$(ROBOTS): $(ENV)
	.venv/bin/uv pip install --quiet --python .venv/bin/python "example-robot-data==6.*" \
		&& touch $@ || echo "Going on without example-robot-data: the tests that need it will skip."

.venv/oldest/ready .venv/newest/ready: .venv/%/ready: setup.cfg tools/set_up.py | $(ENV)
	$(PYTHON) tools/set_up.py --without-ros $*
	touch $@
