#include <gmock/gmock.h>

#include "model/common/unit.h"

namespace trilife {

class LoggingUnit : public Unit {
public:
    using Unit::Unit;

private:
    void step() override {
        if (reached(7)) log_debug("value {:#x}", 255);
    }
};

namespace {

TEST(Module, KindIsMostDerivedClassName) {
    Stepper stepper("stepper", Clock(1000));
    const LoggingUnit unit("unit", stepper);
    EXPECT_STREQ(sc_core::sc_find_object("stepper")->kind(), "trilife::Stepper");
    EXPECT_STREQ(sc_core::sc_find_object("unit")->kind(), "trilife::LoggingUnit");
}

TEST(Module, OnlyEnabledModuleReportsDebugMessages) {
    Stepper stepper("stepper", Clock(500));
    LoggingUnit disabled("disabled", stepper), enabled("enabled", stepper);
    enabled.enable_debug_log();
    testing::internal::CaptureStdout();
    simulate();
    EXPECT_THAT(testing::internal::GetCapturedStdout(),
                testing::HasSubstr("14000 ps: enabled: cycle 7: value 0xff"));
    EXPECT_EQ(sc_core::sc_report_handler::get_count(debug_message_type), 1);
}

}  // namespace
}  // namespace trilife
