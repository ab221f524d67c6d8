/guard:
  ros__parameters:
    cancel_actions: []
    estimator_timeout_s: 0.25
    ramp_s: 2.0
    resume: manual
    shadow: false
    slow_scale: 0.25
    slow_speed_limit: 0.0
    speed_scaling_topic: ''
    start_type_description_service: true
    trigger_services: []
    use_sim_time: false
/state_estimator:
  ros__parameters:
    budget_ms: 10.0
    calibration:
      clip: 0.0001
      enabled: false
      memory: 10000.0
      rho: 20.0
    classifier:
      type: softmax
    codebook:
      decay_steps: 2000
      max_age: 50
      n_prototypes: 64
      rate_end: 0.01
      rate_floor: 0.05
      rate_start: 0.5
      reach_end: 0.01
      reach_floor: 0.5
      reach_start: 0.0
      seed: 42
      threshold_quantile: 0.99
      threshold_window: 1000
    collision:
      threshold: 25.0
    contact:
      effort_limits:
      - 80.0
      expected_factor: 3.0
      expected_max_s: 5.0
      threshold: 7.0
    decision:
      filter: hysteresis
      latch_collision: false
      off_probability: 0.1
      on_probability: 0.5
    drift:
      adapt: true
      eps: 1.0e-09
      h: 20.0
      k: 0.5
      min_error_rise: 0.08
      min_sigma: 0.05
      novelty_after_s: 3.0
      one_alarm_per_change: true
      radius: 100
      ref_mult: 10
      reference: adaptive
      reset_on_alarm: false
      smooth_window: 50
      two_sided: false
      window: 50
      wrapper: false
    features:
      angle_unit: auto
      type: residual
    heartbeat_hz: 20.0
    incidents:
      folder: ''
      max_mb: 200.0
    input:
      hold_s: 1.0
      max_wait_s: 0.25
      queue_size: 200
      reliable: false
      topic: joint_states
    joints: []
    knn:
      learn_metric: true
      metric: oasis
      n_neighbors: 15
      seed: 42
      target_samples: 30
      update_every: 1
      window_size: 1000
    learning:
      enabled: true
      history_s: 30.0
      warm_up_s: 60.0
    lego:
      eta: 0.001
    lvq:
      cooperation: 0.5
      learning_rate: 0.05
      metric: local
      metric_rate: 0.002
      prototypes_per_class: 4
      sharpness: 1.0
    markov:
      floor: 0.0001
      initial_duration: 20.0
      memory: 2000.0
      prior_weight: 50.0
    model_path: ''
    naive_bayes:
      alpha: 0.0
      eps: 1.0e-12
      var_smoothing: 0.0
    oasis:
      C: 0.01
    payload:
      max_kg: 0.0
    pola:
      b_init: 1.0
    save:
      automatic: true
      period_s: 60.0
    softmax:
      adaptive: true
      eps: 1.0e-08
      eta: 0.1
      l2: 0.0
    stale_after_s: 0.5
    start_type_description_service: true
    teach:
      timeout_s: 2.0
    urdf:
      effort_gains: []
      path: ''
      tool_link: ''
      tool_offset: []
      topic: ''
      warm_up_s: 11.0
    use_sim_time: false
