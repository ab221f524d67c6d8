# Every parameter of state_estimator and guard, at its default. `make docs` writes this file.
#
# Copy it, and uncomment only what you change: a value set here overrides the one saved in a model.
# The same file works for the offline commands, with --params.
# ROS wants one type in a list: write [10.0, 2.5], not [10, 2.5].
/**:
  ros__parameters:
    # Take time from /clock, for a simulator or a bag.
    use_sim_time: false

    # Joints to use. Empty: those of the model, else those with effort at the start. (list of text;
    # read-only while running)
    # joints: []

    # Input that stops or freezes for this long is no_data. (number, 0.01 to 60)
    # stale_after_s: 0.5

    # Model file, loaded at start if it exists, and target of ~/save. (text)
    # model_path: ""

    # Time allowed per sample; overruns are counted and reported. (number, at least 0.001)
    # budget_ms: 10.0

    # Rate of ~/clear_to_move, which is also published the moment it changes. (number, 1 to 200)
    # heartbeat_hz: 20.0

    # residual learns the free-motion effort; external takes effort as external torque; raw gives
    # efforts to the classifier as they come. (residual, external, raw; read-only while running)
    # features.type: "residual"

    # Unit of positions. auto tells degrees from radians by the motion while warming up. (auto,
    # radians, degrees; read-only while running)
    # features.angle_unit: "auto"

    # Residual that counts as contact, in noise units. Lower is more sensitive. (number, 0.1 to
    # 1000)
    # contact.threshold: 8.5

    # Ceilings on the effort itself, one per joint in the order of joints, that alarm in every
    # status. 0 leaves a joint unlimited, and a single value holds for all. (list of number, at
    # least 0)
    # contact.effort_limits: []

    # While ~/expect_contact is true, contact up to this many times contact.threshold does not stop
    # the guard. A person's touch within it does not either. (number, 1 to 1000)
    # contact.expected_factor: 3.0

    # ~/expect_contact excuses nothing once it has been true for this long without a break. (number,
    # 0.01 to 3600)
    # contact.expected_max_s: 5.0

    # While the moving arm could not feel this force at the tool, the condition is insensitive: the
    # heartbeat is false and the guard slows. Without newtons that is always so. 0 is off. (number,
    # 0 to 100000)
    # contact.require_n: 0.0

    # With a URDF that gives newtons, a steady force at the tool under this does not alarm, whether
    # a hose or a person exerts it. The sensitivity rises by as much. 0 is off. (number, 0 to
    # 100000)
    # contact.ignore_below_n: 0.0

    # Sudden rise of the residual that counts as an impact, in noise units. Lower is more sensitive.
    # (number, 0.1 to 1000)
    # collision.threshold: 25.0

    # Learner that is taught the labels. auto is knn to name events, and softmax for single samples.
    # Another one is taught the kept examples. (auto, softmax, naive_bayes, knn, lvq)
    # classifier.type: "auto"

    # Taught classes that count as expected_contact, near the place, direction and size of their
    # examples. A person's touch that is like one there, or that adds under a third to one, does not
    # stop the guard either. Collisions and effort limits always do. (list of text)
    # classes.harmless: []

    # Calibrate the probability of a touch on the labels. (bool)
    # calibration.enabled: false

    # Higher starts calibrating more slowly. (number, 0.001 to 1e+09)
    # calibration.rho: 20.0

    # Labels that calibration remembers. (number, 1 to 1e+09)
    # calibration.memory: 10000.0

    # Smaller probabilities count as this. (number, 1e-300 to 0.01)
    # calibration.clip: 0.0001

    # How probabilities become a steady label. (hysteresis, markov, none)
    # decision.filter: "hysteresis"

    # Hysteresis: probability of a touch that alarms. (number, 0 to 1)
    # decision.on_probability: 0.5

    # Hysteresis: probability of a touch below which the alarm ends. (number, 0 to 1)
    # decision.off_probability: 0.1

    # Hold collision until ~/clear_collision. (bool)
    # decision.latch_collision: false

    # False freezes all learning and automatic saving. (bool)
    # learning.enabled: true

    # Motion to see before labels are given, without a URDF that fits. (number, 1 to 3600)
    # learning.warm_up_s: 60.0

    # How long after a touch it can still be labelled. (number, 1 to 300; read-only while running)
    # learning.history_s: 30.0

    # Unfamiliar motion that lasts this long raises a novelty alarm. (number, 0.1 to 3600)
    # drift.novelty_after_s: 3.0

    # Replace the classifier when its loss on labels rises. (bool)
    # drift.wrapper: false

    # Replace a stale dynamics model. False only raises the alarm. (bool)
    # drift.adapt: true

    # Labels over which the old and new classifier are compared. (integer, 1 to 2000)
    # drift.window: 50

    # Labels over which the loss is averaged. A burst of errors this long is overlooked. (integer, 1
    # to 1000)
    # drift.smooth_window: 50

    # False passes on every alarm of the detector. (bool)
    # drift.one_alarm_per_change: true

    # Least rise in the error rate that alarms. (number, 0 to 1)
    # drift.min_error_rise: 0.08

    # The loss detector compares with the first losses (fixed) or the latest (adaptive). (adaptive,
    # fixed)
    # drift.reference: "adaptive"

    # Times ref_mult, the losses in that reference. (integer, 4 to 500)
    # drift.radius: 100

    # Times radius, the losses in that reference. (integer, 1 to 20)
    # drift.ref_mult: 10

    # Loss deviation tolerated, in standard deviations. (number, 0 to 1000)
    # drift.k: 0.5

    # Summed deviation that alarms, in standard deviations. (number, 0 to 1e+06)
    # drift.h: 20.0

    # The detector also alarms on a falling loss. (bool)
    # drift.two_sided: false

    # Floor on the loss's standard deviation. (number, 0 to 100)
    # drift.min_sigma: 0.05

    # A reference with a smaller deviation is not used. (number, 1e-30 to 1)
    # drift.eps: 1.0e-09

    # Take a new reference after each detector alarm. (bool)
    # drift.reset_on_alarm: false

    # Let a weight that was carried before come and go without a name or an alarm. That also excuses
    # a pull on the standing tool which equals such a weight. (bool)
    # payload.unnamed: false

    # With a URDF, a weight up to this that comes or goes at a standstill is weighed and does not
    # alarm. That also excuses a vertical force of up to this weight on a standing tool, such as a
    # downward pull, or a hand that lifts the part. 0 is off. (number, 0 to 10000)
    # payload.max_kg: 0.0

    # URDF file, for forces, the touched link and the payload's mass. Needs Pinocchio. Empty: the
    # one stored in the model, if any. (text)
    # urdf.path: ""

    # Topic on which the node gets the URDF, unless urdf.path is set. Of several, it keeps the one
    # that fits. Empty: none. (text; read-only while running)
    # urdf.topic: "robot_description"

    # Link that holds the tool point. Empty: the end of the chain. (text)
    # urdf.tool_link: ""

    # The tool point in that link's frame, as x, y and z in metres. (list of number, -10 to 10)
    # urdf.tool_offset: []

    # N m for one unit of effort, signed, one per joint in the order of joints; a single value holds
    # for all. Empty or 0: estimated against gravity. (list of number, -1e+09 to 1e+09)
    # urdf.effort_gains: []

    # Joints that a spring balances. Their gains must be given, and are not checked. (list of text)
    # urdf.spring_joints: []

    # Motion to see before labels are given, with a URDF that fits. (number, 1 to 3600)
    # urdf.warm_up_s: 11.0

    # Where each alarm's recording and facts are kept. Empty keeps none. Give each arm its own.
    # (text)
    # incidents.folder: ""

    # Megabytes that the incidents may take. Expected contacts go first, then the oldest. (number,
    # at least 0.001)
    # incidents.max_mb: 200.0

    # The JointState topic. (text; read-only while running)
    # input.topic: "joint_states"

    # Subscribe reliably. A best-effort publisher is then not heard at all. (bool; read-only while
    # running)
    # input.reliable: false

    # Samples that may wait for an answer. Beyond it the oldest are dropped and counted. (integer, 1
    # to 2000)
    # input.queue_size: 200

    # A sample that has waited this long is dropped and counted, if a newer one is there. A gap this
    # long in the stamps counts as dropped samples too. (number, 0.001 to 60)
    # input.max_wait_s: 0.25

    # How long ~/clear_to_move stays false after samples were dropped or lost. (number, 0.05 to
    # 3600)
    # input.hold_s: 1.0

    # Save to model_path periodically and at shutdown, while learning. (bool)
    # save.automatic: true

    # Time between automatic saves. (number, at least 0.01)
    # save.period_s: 60.0

    # A label on ~/teach ends when it is not repeated for this long. (number, 0.01 to 3600)
    # teach.timeout_s: 2.0

    # Share of a class's past forgotten per sample. (number, 0 to 0.99)
    # naive_bayes.alpha: 0.0

    # Added to every variance. (number, 0 to 1e+06)
    # naive_bayes.var_smoothing: 0.0

    # Smallest variance. (number, 1e-30 to 1e+06)
    # naive_bayes.eps: 1.0e-12

    # Learning rate. (number, 0 to 10)
    # softmax.eta: 0.1

    # Weight decay. (number, 0 to 0.1)
    # softmax.l2: 0.0

    # Give each weight its own falling rate (AdaGrad). (bool)
    # softmax.adaptive: true

    # Added to AdaGrad's divisor. (number, 0 to 1)
    # softmax.eps: 1.0e-08

    # Learned distance. (oasis, lego, pola, euclidean)
    # knn.metric: "oasis"

    # Neighbours that vote. (integer, 1 to 1000)
    # knn.n_neighbors: 15

    # Labelled samples kept. (integer, 1 to 100000; read-only while running)
    # knn.window_size: 1000

    # False leaves the metric as it is. (bool)
    # knn.learn_metric: true

    # Train the metric on one sample in this many. (integer, 1 to 100000)
    # knn.update_every: 1

    # Samples of two classes that the lego metric waits for. (integer, 1 to 100000)
    # knn.target_samples: 30

    # Seed of the metric's random draws. (integer, 0 to 2.14748e+09; read-only while running)
    # knn.seed: 42

    # Largest step of the oasis metric. (number, 0 to 100)
    # oasis.C: 0.01

    # Learning rate of the lego metric. (number, 1e-09 to 100)
    # lego.eta: 0.001

    # First similarity threshold of the pola metric. (number, 1 to 1e+06; read-only while running)
    # pola.b_init: 1.0

    # Prototypes of each class. (integer, 1 to 256; read-only while running)
    # lvq.prototypes_per_class: 4

    # Plain distance, one learned metric, or one for each prototype. (euclidean, global, local;
    # read-only while running)
    # lvq.metric: "local"

    # Learning rate of the prototypes. (number, 0 to 0.5)
    # lvq.learning_rate: 0.05

    # Learning rate of the metric. (number, 0 to 0.5)
    # lvq.metric_rate: 0.002

    # Ranks over which the other prototypes of the right class also move. 0 is none. (number, 0 to
    # 256)
    # lvq.cooperation: 0.5

    # Higher gives more extreme probabilities. (number, 0.01 to 100)
    # lvq.sharpness: 1.0

    # Familiar motions kept. (integer, 2 to 1024; read-only while running)
    # codebook.n_prototypes: 64

    # Wins that an unused edge survives. (integer, 0 to 1e+06)
    # codebook.max_age: 50

    # Seed of the codebook command's fit. (integer, 0 to 2.14748e+09; read-only while running)
    # codebook.seed: 42

    # Samples over which rate and reach decay. (integer, 1 to 1e+07)
    # codebook.decay_steps: 2000

    # First learning rate. (number, 1e-06 to 1)
    # codebook.rate_start: 0.5

    # Learning rate after the decay. (number, 1e-06 to 1)
    # codebook.rate_end: 0.01

    # The rate stays above this, to keep learning. (number, 0 to 1)
    # codebook.rate_floor: 0.05

    # First reach: ranks over which prototypes follow a sample. 0 is half of them. (number, 0 to
    # 1024)
    # codebook.reach_start: 0.0

    # Reach after the decay. (number, 1e-06 to 1024)
    # codebook.reach_end: 0.01

    # The reach stays above this. (number, 0 to 1024)
    # codebook.reach_floor: 0.5

    # Share of recent motion that is familiar. (number, 0.5 to 1)
    # codebook.threshold_quantile: 0.99

    # Samples that count as recent motion. (integer, 25 to 10000; read-only while running)
    # codebook.threshold_window: 1000

    # Samples that a state lasts, until learned. (number, 2 to 1e+06)
    # markov.initial_duration: 20.0

    # Samples that this guess is worth. (number, 0.001 to 1e+09)
    # markov.prior_weight: 50.0

    # Samples over which durations are learned. (number, 1 to 1e+09)
    # markov.memory: 2000.0

    # Smallest probability that is believed. (number, 1e-12 to 0.1)
    # markov.floor: 0.0001

    # The rest are the guard's. A list set here replaces the preset's.

    # Actions, of any type, whose goals are all cancelled at a stop and while it lasts. Empty finds
    # the trajectory actions in the guard's namespace. (list of text; read-only while running)
    # cancel_actions: []

    # Services that are called at each stop: a Trigger, an Empty, or a SetBool, which is sent true,
    # and false at the resume. (list of text; read-only while running)
    # trigger_services: []

    # Controllers that are deactivated if the robot does not stop, and activated at the resume. An
    # arm may fall when an effort controller is deactivated. (list of text; read-only while running)
    # stop_controllers: []

    # The node that switches stop_controllers. (text; read-only while running)
    # controller_manager: "controller_manager"

    # An arm that moves this long after a stop is an error, and every request is repeated. After
    # half as long again, stop_controllers are deactivated. (number, 0.1 to 60)
    # stop_timeout_s: 1.0

    # Joint speed, in the driver's unit, up to which the arm stands. In a stop it may creep as far
    # as this would take it in stop_timeout_s. (number, at least 0)
    # still_speed: 0.02

    # A controller's control_msgs/SpeedScalingFactor topic, which is sent the speed scale.
    # ~/speed_scale says that a controller of your own follows that topic. (text; read-only while
    # running)
    # speed_scaling_topic: ""

    # A stop ends by ~/resume, or with automatic also after a second without a cause. After a
    # collision, a retreat or a failed stop it is always manual. (manual, automatic)
    # resume: "manual"

    # Speed scale while warming up, unfamiliar, adapting or insensitive, and under ~/override.
    # (number, 0.01 to 1)
    # slow_scale: 0.25

    # Joint speed, in the driver's unit, that slow motion may not stay above. 0 is no check.
    # (number, at least 0)
    # slow_speed_limit: 0.0

    # Time in which the speed scale rises from 0 to 1. (number, 0.01 to 600)
    # ramp_s: 2.0

    # Silence of the estimator that stops the robot. (number, 0.1 to 60)
    # estimator_timeout_s: 0.25

    # The FollowJointTrajectory action of ~/retreat. Empty takes the arm's active one among
    # cancel_actions, or else the one that last had a goal. (text; read-only while running)
    # retreat_action: ""

    # The furthest that any joint moves in one ~/retreat, in the driver's unit. (number, 0.002 to
    # 10)
    # retreat_distance: 0.1

    # Speed of the fastest joint in a ~/retreat, in the driver's unit. (number, 0.01 to 100)
    # retreat_speed: 0.05

    # Log each stop, and make none. (bool)
    # shadow: false
