from dense_armor_ros.compiled import unused_kernels


def test_every_kernel_is_in_use():
    assert unused_kernels() == {}, "build them with `make setup`"
