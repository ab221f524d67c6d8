<!-- A six-joint arm of cobot size: 0.95 m of reach and 18 kg that move. It copies no real product.
     Each axis has two hinges in series. The first is the motor seen through its gear, with rotor
     inertia and friction. The second is the gear's elasticity, which rings after an impact. -->
<mujoco model="arm">
  <option timestep="0.001" integrator="implicitfast">
    <flag contact="disable"/>
  </option>
  <default>
    <geom type="capsule"/>
    <!-- Stiff friction constraints, so that a joint at rest sticks instead of creeping. -->
    <joint solreffriction="0.004 1" solimpfriction="0.99 0.99 0.001"/>
  </default>
  <worldbody>
    <body name="shoulder" pos="0 0 0.1">
      <joint name="base" axis="0 0 1" armature="2.0" damping="14" frictionloss="7"/>
      <joint axis="0 0 1" stiffness="22000" damping="22"/>
      <geom fromto="0 0 0 0 0.04 0.08" size="0.065" mass="3.6"/>
      <body name="upper_arm" pos="0 0.11 0.08">
        <joint name="shoulder" axis="0 1 0" armature="2.2" damping="16" frictionloss="8"/>
        <joint axis="0 1 0" stiffness="24000" damping="24"/>
        <geom fromto="0 0 0 0 0 0.41" size="0.055" mass="6.8"/>
        <body name="forearm" pos="0 -0.1 0.41">
          <joint name="elbow" axis="0 1 0" armature="1.1" damping="9" frictionloss="5"/>
          <joint axis="0 1 0" stiffness="14000" damping="12"/>
          <geom fromto="0 0 0 0.01 0 0.3" size="0.045" mass="3.1"/>
          <body name="wrist_1" pos="0.02 0 0.3">
            <joint name="wrist_1" axis="0 0 1" armature="0.3" damping="2.6" frictionloss="1.8"/>
            <joint axis="0 0 1" stiffness="5000" damping="3"/>
            <geom fromto="0 0 0 0 0.02 0.09" size="0.042" mass="1.7"/>
            <body name="wrist_2" pos="0 0.07 0.09">
              <joint name="wrist_2" axis="0 1 0" armature="0.3" damping="2.4" frictionloss="1.7"/>
              <joint axis="0 1 0" stiffness="5000" damping="3"/>
              <geom fromto="0 0 0 0 0 0.08" size="0.04" mass="1.5"/>
              <body name="wrist_3" pos="0 0 0.08">
                <joint name="wrist_3" axis="0 0 1" armature="0.2" damping="1.8" frictionloss="1.3"/>
                <joint axis="0 0 1" stiffness="3000" damping="3"/>
                <geom fromto="0 0 0 0.01 0 0.07" size="0.04" mass="1.2"/>
                <body name="payload" pos="0.015 0 0.12">
                  <geom type="sphere" size="0.05" mass="0.001"/>
                </body>
              </body>
            </body>
          </body>
        </body>
      </body>
    </body>
  </worldbody>
  <!-- The proportional and derivative parts of the position servo. -->
  <actuator>
    <position joint="base" kp="13000" kv="380" forcerange="-150 150"/>
    <position joint="shoulder" kp="15000" kv="420" forcerange="-180 180"/>
    <position joint="elbow" kp="8000" kv="210" forcerange="-110 110"/>
    <position joint="wrist_1" kp="2000" kv="45" forcerange="-30 30"/>
    <position joint="wrist_2" kp="2000" kv="45" forcerange="-30 30"/>
    <position joint="wrist_3" kp="1400" kv="30" forcerange="-25 25"/>
  </actuator>
</mujoco>
