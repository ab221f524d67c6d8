rosbag2_bagfile_information:
  compression_format: ''
  compression_mode: ''
  custom_data: null
  duration:
    nanoseconds: 269990001000
  files:
  - duration:
      nanoseconds: 269990001000
    message_count: 27650
    path: train.mcap
    starting_time:
      nanoseconds_since_epoch: 1699999999999999000
  message_count: 27650
  relative_file_paths:
  - train.mcap
  ros_distro: rosbags
  starting_time:
    nanoseconds_since_epoch: 1699999999999999000
  storage_identifier: mcap
  topics_with_message_count:
  - message_count: 27000
    topic_metadata:
      name: /joint_states
      offered_qos_profiles: ''
      serialization_format: cdr
      type: sensor_msgs/msg/JointState
      type_description_hash: 
        RIHS01_a13ee3a330e346c9d87b5aa18d24e11690752bd33a0350f11c5882bc9179260e
  - message_count: 321
    topic_metadata:
      name: /label
      offered_qos_profiles: ''
      serialization_format: cdr
      type: std_msgs/msg/String
      type_description_hash: 
        RIHS01_df668c740482bbd48fb39d76a70dfd4bd59db1288021743503259e948f6b1a18
  - message_count: 329
    topic_metadata:
      name: /state_estimator/payload
      offered_qos_profiles: ''
      serialization_format: cdr
      type: std_msgs/msg/String
      type_description_hash: 
        RIHS01_df668c740482bbd48fb39d76a70dfd4bd59db1288021743503259e948f6b1a18
  version: 8
