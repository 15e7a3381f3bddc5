#include "agent/mpi/channels.h"
#include "tests/unit/unit.h"

#define MANY 700000

TEST(each_peer_tag_and_direction_counts_on_its_own)
{
    struct channels channels = {0};
    for (uint64_t round = 1; round <= 3; round++) {
        assert_int_equal(channels_next(&channels, CHANNEL_OUT, 1, 5, 4), round);
        assert_int_equal(channels_next(&channels, CHANNEL_IN, 1, 5, 4), round);
        assert_int_equal(channels_next(&channels, CHANNEL_OUT, 2, 5, 4), round);
        assert_int_equal(channels_next(&channels, CHANNEL_OUT, 1, INT32_MAX, 4), round);
    }
    channels_clear(&channels);
}

TEST(tags_that_never_repeat_take_bounded_memory_and_no_number_is_wrong)
{
    struct channels channels = {0};
    for (int tag = 1; tag <= MANY; tag++) {
        assert_int_equal(channels_next(&channels, CHANNEL_OUT, 1, tag, 4), 1);
        if (tag % 1000 == 0)
            assert_int_equal(channels_next(&channels, CHANNEL_OUT, 1, 0, 4), tag / 1000);
    }
    assert_true(channels.young.count + channels.old.count <= 1 << 18);
    assert_int_equal(channels_next(&channels, CHANNEL_OUT, 1, MANY, 4), 2);
    assert_int_equal(channels_next(&channels, CHANNEL_OUT, 1, 7, 4), 0);
    assert_int_equal(channels_next(&channels, CHANNEL_OUT, 1, 7, 4), 0);
    assert_int_equal(channels_next(&channels, CHANNEL_IN, 1, 7, 4), 1);
    channels_clear(&channels);
}

RUN_TESTS(CASE(each_peer_tag_and_direction_counts_on_its_own),
          CASE(tags_that_never_repeat_take_bounded_memory_and_no_number_is_wrong))
