#pragma once

#include "base/plug_ins.h"
#include "model/giga_thread_engine/primitive_distributor.h"
#include "model/giga_thread_engine/task_distributor.h"
#include "model/giga_thread_engine/workgroup_distributor.h"
#include "model/gpu/gpu_config.h"
#include "model/polymorph/attribute_setup.h"
#include "model/polymorph/geometry_unit.h"
#include "model/polymorph/tess_control_unit.h"
#include "model/polymorph/tessellator.h"
#include "model/polymorph/vertex_fetch.h"
#include "model/polymorph/viewport_transform.h"
#include "model/pre_rop/pre_rop.h"
#include "model/raster/raster_engine.h"
#include "model/rop/rop.h"
#include "model/sm/l1_cache.h"
#include "model/sm/shader_core.h"
#include "model/texture/texture_unit.h"
#include "model/work_crossbar/stream_output.h"
#include "model/work_crossbar/work_crossbar.h"

namespace trilife {

/// The replaceable units of one module.
struct OwnedUnits {
    const PlugInConfigs& replacement_configs;
    std::vector<std::unique_ptr<Unit>> units;
};

/// The factory of the GPU's units of type `UnitType`, whose constructor takes a name, a stepper and
/// `Arguments`.
template <class UnitType, class... Arguments>
class Replaceable {
public:
    /// Makes every GPU that is constructed afterwards use `Replacement`, which derives from `UnitType` to
    /// inherit its sockets. Its `step` replaces the stock unit's, or calls that to amend it. If it has a
    /// `Config`, `config_name` is the key of that group. Returns true, so that the call can initialise a
    /// static variable.
    template <class Replacement>
    bool replace_with(std::string_view config_name = "replacement") {
        replacement_ = Registry().template add<Replacement>(config_name);
        config_index_.reset();
        if constexpr (HasOwnConfig<Replacement>)
            config_index_ = get_configurable_replacements().add_entry<Replacement>(config_name);
        return true;
    }

    /// Constructs a `UnitType`, or its replacement, and appends it to `owner`.
    UnitType& make(OwnedUnits& owner, const std::string& name, Stepper& stepper,
                   Arguments... arguments) const {
        const ConfigGroup* config =
            config_index_ ? owner.replacement_configs.select(*config_index_).config : nullptr;
        return static_cast<UnitType&>(*owner.units.emplace_back(
            replacement_.get_names().empty()
                ? std::make_unique<UnitType>(name.c_str(), stepper, arguments...)
                : replacement_.make({0, config}, name.c_str(), stepper, arguments...)));
    }

private:
    using Registry = PlugIns<UnitType, const char*, Stepper&, Arguments...>;

    // `UnitType` itself is not registered, because every file that includes this header would then compile
    // the sockets of every unit.
    Registry replacement_;
    std::optional<std::size_t> config_index_;
};

namespace replaceable {

inline Replaceable<PrimitiveDistributor, const DistributorConfig&, int> distributor;
inline Replaceable<WorkgroupDistributor, const WorkgroupDistributorConfig&, const SmConfig&, int>
    workgroup_distributor;
inline Replaceable<VertexFetch, const PolymorphConfig&> vertex_fetch;
inline Replaceable<TessControlUnit, const PolymorphConfig&, int> tess_control;
inline Replaceable<TaskDistributor, const DistributorConfig&, int> task_distributor;
inline Replaceable<Tessellator, const PolymorphConfig&> tessellator;
inline Replaceable<GeometryUnit, const PolymorphConfig&> geometry;
inline Replaceable<StreamOutput, const StreamOutputConfig&> stream_output;
inline Replaceable<ViewportTransform, const PolymorphConfig&, int> viewport;
inline Replaceable<WorkCrossbar, const WorkCrossbarConfig&, const ScreenMap&, int, int> work_crossbar;
inline Replaceable<RasterEngine, const RasterConfig&, const ScreenMap&, int> raster;
inline Replaceable<PreRop, const PreRopConfig&, const ScreenMap&, int, int, int> pre_rop;
inline Replaceable<AttributeSetup, const PolymorphConfig&> attribute_setup;
inline Replaceable<ShaderCore, const SmConfig&, int, int> core;
inline Replaceable<TextureUnit, const TextureConfig&> texture;
inline Replaceable<L1Cache, const L1Config&> l1;
inline Replaceable<Rop, const RopConfig&, int> rop;

}  // namespace replaceable
}  // namespace trilife
