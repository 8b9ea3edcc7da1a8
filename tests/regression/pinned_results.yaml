scenes/still-life gtx980 --set scene.target.width=320 --set scene.target.height=180:
  cycles: [153695, 40313]
  image_hash: b05cc86bf15f9730
  counter_hash: c04b3617bf92b6f0
  gpu.copy_engine: {starved_cycles: 40313}
  gpu.display: {starved_cycles: 40313}
  gpu.distributor: {batches: 1318, blocked_cycles: 6810, busy_cycles: 9771, starved_cycles: 23732, triangles: 38796}
  gpu.distributor.cache: {fill_bytes: 465568, hits: 337, misses: 4601}
  gpu.front_end: {barriers: 1, blocked_cycles: 38688, busy_cycles: 1624, constant_bytes: 4116, drain_wait_cycles: 34708, draws_started: 18, methods: 118, program_switches: 2, rop_flushes: 2, rop_wait_cycles: 3980, starved_cycles: 1, target_switches: 2, unshaded_draws: 5}
  gpu.gpc*.binner: {starved_cycles: 161252}
  gpu.gpc*.pre_rop: {blocked_cycles: 32925, busy_cycles: 38326, command_waits: 8, early_z_rejected: 45496, early_z_tiles: 40912, fragment_invocations: 80753, quads: 35368, samples_passed: 426306, starved_cycles: 90001, warps: 4487}
  gpu.gpc*.raster: {blocked_cycles: 31338, busy_cycles: 48805, coarse_tiles: 55552, culled: 16396, quads: 130875, samples: 471802, starved_cycles: 81109, triangles_set_up: 36275, z_culled_tiles: 5152}
  gpu.gpc*.sm*.attribute_setup: {blocked_cycles: 39537, busy_cycles: 34845, starved_cycles: 570626, triangles: 11263, varying_bytes: 938112}
  gpu.gpc*.sm*.core: {attribute_instructions: 34063, attribute_rows: 95434, blocked_cycles: 4156, busy_cycles: 309220, control_instructions: 5805, fp32_instructions: 868353, helper_instructions: 13236742, helper_lanes: 60719, integer_instructions: 23753, pixel_warps_launched: 4487, register_read_bytes: 210735400, register_write_bytes: 132147136, resident_warp_cycles: 12634829, sfu_instructions: 80766, slots_attribute: 15282, slots_constant: 454872, slots_dependency: 83994, slots_fetch: 152120, slots_no_warp: 2301522, slots_pipe_busy: 108258, slots_texture: 38032, slots_unpaired: 941237, starved_cycles: 331632, texture_instructions: 22435, thread_instructions: 32654294, vertex_warps_launched: 1318, warp_instructions: 1035175, slots_queue_full: 29572}
  gpu.gpc*.sm*.core.constant_cache: {fill_bytes: 71680, hits: 5698, misses: 1120}
  gpu.gpc*.sm*.core.instruction_cache: {fill_bytes: 159744, hits: 10570, misses: 624}
  gpu.gpc*.sm*.core.scheduler*.dispatch*: {instructions: 1035175}
  gpu.gpc*.sm*.geometry: {starved_cycles: 645008}
  gpu.gpc*.sm*.l1: {attribute_bytes: 1791744, busy_cycles: 14000, starved_cycles: 631008}
  gpu.gpc*.sm*.tess_control: {starved_cycles: 645008}
  gpu.gpc*.sm*.tessellator: {starved_cycles: 645008}
  gpu.gpc*.sm*.texture: {blocked_cycles: 23811, busy_cycles: 163251, filter_passes: 826144, instructions: 22435, latency_cycles: 8441756, sectors: 366386, starved_cycles: 457946, taps: 826144}
  gpu.gpc*.sm*.texture.cache: {fill_bytes: 1713792, hits: 143923, misses: 36582}
  gpu.gpc*.sm*.vertex_fetch: {attributes: 99238, blocked_cycles: 3779, busy_cycles: 49619, starved_cycles: 591610, vertex_invocations: 41926}
  gpu.gpc*.sm*.vertex_fetch.cache: {fill_bytes: 1238208, hits: 75, misses: 14495}
  gpu.gpc*.sm*.viewport: {blocked_cycles: 98006, busy_cycles: 116820, culled: 4119, primitives: 38796, starved_cycles: 430182, varying_bytes: 853632, clipped: 3, cuts: 18}
  gpu.host_interface: {blocked_cycles: 154, busy_cycles: 3, link_bytes: 32, reports: 1, starved_cycles: 40156}
  gpu.memory.clients.attribute: {crossbar_bytes: 1791744, fill_bytes: 20352, useful_read_bytes: 938112, useful_write_bytes: 853632, write_back_bytes: 472640}
  gpu.memory.clients.color: {crossbar_bytes: 1388000, fill_bytes: 15616, useful_read_bytes: 484820, useful_write_bytes: 793932, write_back_bytes: 119264}
  gpu.memory.clients.command: {crossbar_bytes: 4256, useful_write_bytes: 4256, write_back_bytes: 4768}
  gpu.memory.clients.constant: {crossbar_bytes: 71680, fill_bytes: 544, useful_read_bytes: 71680}
  gpu.memory.clients.depth: {crossbar_bytes: 2545728, fill_bytes: 6880, useful_read_bytes: 758326, useful_write_bytes: 1057990, write_back_bytes: 292320}
  gpu.memory.clients.host: {write_back_bytes: 6656}
  gpu.memory.clients.index: {crossbar_bytes: 465568, fill_bytes: 139936, useful_read_bytes: 465568}
  gpu.memory.clients.instruction: {crossbar_bytes: 159744, fill_bytes: 9984, useful_read_bytes: 159744}
  gpu.memory.clients.texture: {crossbar_bytes: 1713792, fill_bytes: 71776, useful_read_bytes: 1713792}
  gpu.memory.clients.vertex: {crossbar_bytes: 1238208, fill_bytes: 255968, useful_read_bytes: 1238208}
  gpu.memory.crossbar: {blocked_cycles: 261, busy_cycles: 30671, requests: 102873, starved_cycles: 9381, waits: 10339}
  gpu.memory.crossbar.front: {request_bytes: 151488, response_bytes: 465568}
  gpu.memory.crossbar.front.tlb: {hits: 4630}
  gpu.memory.crossbar.gpc*_sm*: {request_bytes: 2669184, response_bytes: 4121536}
  gpu.memory.crossbar.gpc*_sm*.tlb: {hits: 60375}
  gpu.memory.crossbar.rop*: {request_bytes: 2847264, response_bytes: 1652960}
  gpu.memory.crossbar.rop*.tlb: {hits: 30412}
  gpu.memory.mmu.l2_tlb*: {starved_cycles: 201565}
  gpu.memory.mmu.l3_tlb: {starved_cycles: 40313}
  gpu.memory.mmu.walker: {starved_cycles: 40313}
  gpu.memory.partition*.dram: {activates: 6743, active_clocks: 355700, attribute_moved_bytes: 492992, attribute_useful_bytes: 492992, auto_precharges: 4637, bus_activate_limit_clocks: 2524, bus_idle_clocks: 317678, bus_read_clocks: 32566, bus_refresh_clocks: 17973, bus_row_conflict_clocks: 20514, bus_row_miss_clocks: 13348, bus_row_reopen_clocks: 2347, bus_row_wait_clocks: 38733, bus_spacing_clocks: 16544, bus_turnaround_clocks: 21760, bus_write_clocks: 55978, busy_cycles: 202309, color_moved_bytes: 134880, color_useful_bytes: 120232, command_moved_bytes: 4768, command_useful_bytes: 4768, constant_moved_bytes: 544, constant_useful_bytes: 544, depth_moved_bytes: 299200, depth_useful_bytes: 271480, dram_read_bytes: 521056, dram_write_bytes: 895648, host_moved_bytes: 6656, host_useful_bytes: 6656, index_moved_bytes: 139936, index_useful_bytes: 139936, instruction_moved_bytes: 9984, instruction_useful_bytes: 9984, precharges: 2109, read_latency_clocks: 641878, read_latency_under_1024: 80, read_latency_under_128: 2275, read_latency_under_256: 748, read_latency_under_32: 639, read_latency_under_512: 393, read_latency_under_64: 2142, reads: 6277, refreshed_banks: 2432, refreshes: 152, right_close_guesses: 2758, right_keep_guesses: 1673, row_conflicts: 1311, row_hits: 37591, row_misses: 5370, row_reopens: 438, starved_cycles: 298923, texture_moved_bytes: 71776, texture_useful_bytes: 52736, vertex_moved_bytes: 255968, vertex_useful_bytes: 255968, write_drains: 942, write_latency_clocks: 1036636, write_latency_under_1024: 253, write_latency_under_128: 996, write_latency_under_16: 7, write_latency_under_256: 1510, write_latency_under_32: 146, write_latency_under_512: 1336, write_latency_under_64: 796, writes: 5044, wrong_close_guesses: 420, wrong_keep_guesses: 1759}
  gpu.memory.partition*.l2: {blocked_cycles: 2442, busy_cycles: 163051, cleared_lines: 15872, compressed_lines: 2503, incompressible_lines: 496, read_hits: 69809, read_merges: 3044, read_misses: 6187, saved_bytes: 386144, starved_cycles: 157011, writes: 11801, expansions: 1}
  gpu.pixel_crossbar.replies: {busy_cycles: 18484, bytes: 1006264, packets: 41182, starved_cycles: 21829, wait_cycles: 88940}
  gpu.pixel_crossbar.requests: {blocked_cycles: 3447, busy_cycles: 20507, bytes: 2202640, packets: 49783, starved_cycles: 16359, wait_cycles: 888889}
  gpu.rop*: {blocked_cycles: 117951, busy_cycles: 97114, color_blended: 141343, color_written: 220596, depth_passed: 426306, depth_tested: 471802, draw_switches: 142, request_count: 49783, starved_cycles: 107439}
  gpu.rop*.cache: {fast_cleared_bytes: 4063232, fill_bytes: 1652960, hits: 53800, misses: 17703, written_bytes: 1820178}
  gpu.stream_output: {starved_cycles: 40313}
  gpu.task_distributor: {starved_cycles: 40313}
  gpu.work_crossbar: {blocked_cycles: 18977, busy_cycles: 4623, copies: 52671, starved_cycles: 16713, triangles: 34678}
  gpu.workgroup_distributor: {starved_cycles: 40313}
scenes/city gtx680:
  cycles: [334777, 226833]
  image_hash: 824b760b629b2b7b
  counter_hash: 692949dbec046967
  gpu.copy_engine: {starved_cycles: 226833}
  gpu.display: {starved_cycles: 226833}
  gpu.distributor: {batches: 1667, busy_cycles: 4999, starved_cycles: 221834, triangles: 19994}
  gpu.distributor.cache: {hits: 3333}
  gpu.front_end: {argument_bytes: 1120, blocked_cycles: 211218, busy_cycles: 15614, constant_bytes: 18440, drain_wait_cycles: 21622, draws_skipped: 79, draws_started: 203, methods: 1360, program_switches: 21, query_wait_cycles: 186148, rop_flushes: 1, rop_wait_cycles: 3448, starved_cycles: 1, unshaded_draws: 140}
  gpu.gpc*.binner: {starved_cycles: 907332}
  gpu.gpc*.pre_rop: {blocked_cycles: 491958, busy_cycles: 182569, command_waits: 4, early_z_rejected: 229927, early_z_tiles: 81527, fragment_invocations: 1815342, quads: 509659, samples_passed: 2888729, starved_cycles: 232805, warps: 63883}
  gpu.gpc*.raster: {blocked_cycles: 365137, busy_cycles: 337524, coarse_tiles: 216259, culled: 34691, quads: 850701, samples: 3118656, starved_cycles: 204671, triangles_set_up: 31008, z_culled_tiles: 128941}
  gpu.gpc*.sm*.attribute_setup: {blocked_cycles: 672241, busy_cycles: 90902, starved_cycles: 1051521, triangles: 16763, varying_bytes: 2475264}
  gpu.gpc*.sm*.core: {attribute_instructions: 247187, attribute_rows: 743227, blocked_cycles: 245, branches: 3191, busy_cycles: 1385270, control_instructions: 68741, conversion_instructions: 287860, fp32_instructions: 5512568, helper_instructions: 24936649, helper_lanes: 223294, integer_instructions: 261775, multiply_instructions: 169971, pixel_warps_launched: 63883, register_read_bytes: 1337955568, register_write_bytes: 906143216, resident_warp_cycles: 70103515, sfu_instructions: 475382, slots_attribute: 73046, slots_bank_conflict: 219964, slots_branch: 18576, slots_constant: 546568, slots_dependency: 617630, slots_no_warp: 3043956, slots_pipe_busy: 521062, slots_texture: 2920, slots_unpaired: 2440510, starved_cycles: 429149, texture_instructions: 8892, thread_instructions: 223468444, vertex_warps_launched: 1667, warp_instructions: 7032376, slots_fetch: 704}
  gpu.gpc*.sm*.core.constant_cache: {fill_bytes: 81984, hits: 3433, misses: 1281}
  gpu.gpc*.sm*.core.scheduler*.dispatch*: {instructions: 7032376}
  gpu.gpc*.sm*.geometry: {starved_cycles: 1814664}
  gpu.gpc*.sm*.l1: {attribute_bytes: 3619648, busy_cycles: 28283, starved_cycles: 1786381}
  gpu.gpc*.sm*.tess_control: {starved_cycles: 1814664}
  gpu.gpc*.sm*.tessellator: {starved_cycles: 1814664}
  gpu.gpc*.sm*.texture: {busy_cycles: 33816, filter_passes: 288480, instructions: 8892, latency_cycles: 836322, sectors: 17798, starved_cycles: 1780848, taps: 288480}
  gpu.gpc*.sm*.texture.cache: {fill_bytes: 704, hits: 13607, misses: 22}
  gpu.gpc*.sm*.vertex_fetch: {attributes: 76616, busy_cycles: 19154, starved_cycles: 1795510, vertex_invocations: 39988}
  gpu.gpc*.sm*.vertex_fetch.cache: {hits: 9576, fill_bytes: 96, misses: 2}
  gpu.gpc*.sm*.viewport: {blocked_cycles: 685386, busy_cycles: 40948, culled: 1886, primitives: 19994, starved_cycles: 1088330, varying_bytes: 1144384, clipped: 8, cuts: 40}
  gpu.gpc*.sm*.core.instruction_cache: {fill_bytes: 256, misses: 1}
  gpu.host_interface: {blocked_cycles: 194572, busy_cycles: 2261, doorbells: 1, link_bytes: 34712, pushbuffer_bytes: 23384, reports: 285, starved_cycles: 30000}
  gpu.memory.clients.attribute: {crossbar_bytes: 3619648, fill_bytes: 162816, useful_read_bytes: 2475264, useful_write_bytes: 1144384, write_back_bytes: 1121344}
  gpu.memory.clients.color: {crossbar_bytes: 4549440, fill_bytes: 57344, useful_write_bytes: 4374088, write_back_bytes: 2500064}
  gpu.memory.clients.command: {crossbar_bytes: 30528, fill_bytes: 4480, useful_read_bytes: 1120, useful_write_bytes: 22640, write_back_bytes: 26048}
  gpu.memory.clients.constant: {crossbar_bytes: 81984, fill_bytes: 4480, useful_read_bytes: 81984}
  gpu.memory.clients.depth: {crossbar_bytes: 13014432, fill_bytes: 452544, useful_read_bytes: 8503352, useful_write_bytes: 3295780, write_back_bytes: 1168736}
  gpu.memory.clients.instruction: {crossbar_bytes: 256, fill_bytes: 256, useful_read_bytes: 256}
  gpu.memory.clients.texture: {crossbar_bytes: 704, fill_bytes: 704, useful_read_bytes: 704}
  gpu.memory.clients.vertex: {crossbar_bytes: 96, fill_bytes: 96, useful_read_bytes: 96}
  gpu.memory.crossbar: {blocked_cycles: 3, busy_cycles: 127819, requests: 115456, starved_cycles: 99011, waits: 51}
  gpu.memory.crossbar.front: {request_bytes: 30528, response_bytes: 4480}
  gpu.memory.crossbar.front.tlb: {hits: 485}
  gpu.memory.crossbar.gpc*_sm*: {request_bytes: 1495776, response_bytes: 2558304}
  gpu.memory.crossbar.gpc*_sm*.tlb: {hits: 15452}
  gpu.memory.crossbar.rop*: {request_bytes: 10037248, response_bytes: 9160640}
  gpu.memory.crossbar.rop*.tlb: {hits: 85684, misses: 3035}
  gpu.memory.mmu.l2_tlb*: {starved_cycles: 1131130, busy_cycles: 3035}
  gpu.memory.mmu.l2_tlb*.tlb: {hits: 3035}
  gpu.memory.mmu.l3_tlb: {starved_cycles: 226833}
  gpu.memory.mmu.walker: {starved_cycles: 226833}
  gpu.memory.partition*.dram: {activates: 32639, active_clocks: 2073112, attribute_moved_bytes: 1284160, attribute_useful_bytes: 1284160, auto_precharges: 25226, bus_activate_limit_clocks: 13603, bus_idle_clocks: 1868391, bus_read_clocks: 42670, bus_refresh_clocks: 88167, bus_row_conflict_clocks: 91617, bus_row_miss_clocks: 143267, bus_row_reopen_clocks: 27345, bus_row_wait_clocks: 275832, bus_spacing_clocks: 91975, bus_turnaround_clocks: 41241, bus_write_clocks: 301086, busy_cycles: 922401, color_moved_bytes: 2557408, color_useful_bytes: 2353232, command_moved_bytes: 30528, command_useful_bytes: 23760, constant_moved_bytes: 4480, constant_useful_bytes: 4480, depth_moved_bytes: 1621280, depth_useful_bytes: 1360896, dram_read_bytes: 682720, dram_write_bytes: 4817376, precharges: 7361, read_latency_clocks: 339819, read_latency_under_128: 1532, read_latency_under_256: 419, read_latency_under_32: 73, read_latency_under_512: 113, read_latency_under_64: 1848, reads: 3988, refreshed_banks: 15104, refreshes: 944, right_close_guesses: 18998, right_keep_guesses: 3456, row_conflicts: 3766, row_hits: 139415, row_misses: 28697, row_reopens: 3451, starved_cycles: 1786967, write_drains: 2754, write_latency_clocks: 2637076, write_latency_under_1024: 40, write_latency_under_128: 6672, write_latency_under_16: 156, write_latency_under_256: 3984, write_latency_under_32: 5363, write_latency_under_512: 1589, write_latency_under_64: 15091, writes: 32895, wrong_close_guesses: 3422, wrong_keep_guesses: 6323, read_latency_under_1024: 3, texture_moved_bytes: 704, texture_useful_bytes: 704, vertex_moved_bytes: 96, vertex_useful_bytes: 96, instruction_moved_bytes: 256, instruction_useful_bytes: 256}
  gpu.memory.partition*.l2: {busy_cycles: 348340, cleared_lines: 14400, compressed_lines: 21420, expansions: 495, incompressible_lines: 2830, read_hits: 57152, read_merges: 1664, read_misses: 3368, saved_bytes: 3271680, starved_cycles: 1466324, writes: 38872}
  gpu.pixel_crossbar.replies: {busy_cycles: 60679, bytes: 1309488, packets: 82159, starved_cycles: 166154, wait_cycles: 1712}
  gpu.pixel_crossbar.requests: {blocked_cycles: 38672, busy_cycles: 118265, bytes: 11471802, packets: 177153, starved_cycles: 69896, wait_cycles: 10387221}
  gpu.rop*: {blocked_cycles: 381563, busy_cycles: 310190, color_written: 1815342, depth_passed: 2888729, depth_tested: 3118656, draw_switches: 433, request_count: 177153, starved_cycles: 215579}
  gpu.rop*.cache: {fast_cleared_bytes: 3686400, fill_bytes: 9160640, hits: 159820, misses: 51063, written_bytes: 7612268}
  gpu.stream_output: {starved_cycles: 226833}
  gpu.task_distributor: {starved_cycles: 226833}
  gpu.work_crossbar: {blocked_cycles: 126129, busy_cycles: 2886, copies: 65699, starved_cycles: 97818, triangles: 18115}
  gpu.workgroup_distributor: {starved_cycles: 226833}
scenes/colonnade gtx980 --set scene.target.width=320 --set scene.target.height=180:
  cycles: [515376, 444251]
  image_hash: f4d130a61618f010
  counter_hash: bece7842b5b81146
  gpu.copy_engine: {starved_cycles: 444251}
  gpu.display: {starved_cycles: 444251}
  gpu.distributor: {batches: 992, blocked_cycles: 2179, busy_cycles: 6698, starved_cycles: 435374, triangles: 26770}
  gpu.distributor.cache: {fill_bytes: 18688, hits: 3249, misses: 188}
  gpu.front_end: {barriers: 4, blocked_cycles: 441937, busy_cycles: 2313, constant_bytes: 3924, drain_wait_cycles: 429816, draws_started: 28, late_depth_draws: 1, methods: 166, program_switches: 5, rop_flushes: 5, rop_wait_cycles: 12121, starved_cycles: 1, target_switches: 5}
  gpu.gpc*.binner: {starved_cycles: 1777004}
  gpu.gpc*.pre_rop: {blocked_cycles: 1197698, busy_cycles: 160962, command_waits: 20, early_z_rejected: 58282, early_z_tiles: 20841, fragment_invocations: 3617792, quads: 1004828, samples_passed: 1647168, starved_cycles: 418344, warps: 125763}
  gpu.gpc*.raster: {blocked_cycles: 1058404, busy_cycles: 272780, coarse_tiles: 127518, culled: 22004, quads: 1019545, samples: 3676074, starved_cycles: 445820, triangles_set_up: 27444, z_culled_tiles: 9662}
  gpu.gpc*.sm*.attribute_setup: {blocked_cycles: 3285955, busy_cycles: 175883, starved_cycles: 3646178, triangles: 46793, varying_bytes: 3321856}
  gpu.gpc*.sm*.core: {attribute_instructions: 455098, attribute_rows: 1301747, blocked_cycles: 1840584, busy_cycles: 4609586, control_instructions: 166264, conversion_instructions: 469345, discarded_lanes: 1970624, fp32_instructions: 7053595, helper_instructions: 30107410, helper_lanes: 401520, integer_instructions: 535047, pixel_warps_launched: 125763, register_read_bytes: 1978648176, register_write_bytes: 1389214336, resident_warp_cycles: 357999588, sfu_instructions: 951200, slots_attribute: 153282, slots_bank_conflict: 396862, slots_branch: 123012, slots_constant: 621228, slots_dependency: 7452392, slots_fetch: 573204, slots_no_warp: 3903620, slots_pipe_busy: 2213994, slots_queue_full: 10462002, slots_texture: 12428756, slots_unpaired: 8444404, starved_cycles: 657846, texture_instructions: 460823, thread_instructions: 316031380, vertex_warps_launched: 992, warp_instructions: 10091372}
  gpu.gpc*.sm*.core.constant_cache: {fill_bytes: 60288, hits: 6436, misses: 942}
  gpu.gpc*.sm*.core.instruction_cache: {fill_bytes: 422656, hits: 37373, misses: 1651}
  gpu.gpc*.sm*.core.scheduler*.dispatch*: {instructions: 10091372}
  gpu.gpc*.sm*.geometry: {starved_cycles: 7108016}
  gpu.gpc*.sm*.l1: {attribute_bytes: 3865536, busy_cycles: 30292, starved_cycles: 7077724}
  gpu.gpc*.sm*.tess_control: {starved_cycles: 7108016}
  gpu.gpc*.sm*.tessellator: {starved_cycles: 7108016}
  gpu.gpc*.sm*.texture: {blocked_cycles: 3102973, busy_cycles: 2954559, filter_passes: 11947520, instructions: 460823, latency_cycles: 386416945, sectors: 3533673, starved_cycles: 1050484, taps: 11947520}
  gpu.gpc*.sm*.texture.cache: {fill_bytes: 68546752, hits: 544392, misses: 720983}
  gpu.gpc*.sm*.vertex_fetch: {attributes: 39768, blocked_cycles: 4208984, busy_cycles: 19884, starved_cycles: 2879148, vertex_invocations: 29964}
  gpu.gpc*.sm*.vertex_fetch.cache: {fill_bytes: 183456, hits: 3666, misses: 2162}
  gpu.gpc*.sm*.viewport: {blocked_cycles: 4895526, busy_cycles: 82614, culled: 6561, primitives: 26770, starved_cycles: 2129876, varying_bytes: 543680, clipped: 16, cuts: 96}
  gpu.host_interface: {blocked_cycles: 561, busy_cycles: 3, link_bytes: 32, reports: 1, starved_cycles: 443687}
  gpu.memory.clients.attribute: {crossbar_bytes: 3865536, fill_bytes: 341760, useful_read_bytes: 3321856, useful_write_bytes: 543680, write_back_bytes: 543680}
  gpu.memory.clients.color: {crossbar_bytes: 24204384, fill_bytes: 3286016, useful_read_bytes: 7439528, useful_write_bytes: 14999868, write_back_bytes: 13154240}
  gpu.memory.clients.command: {crossbar_bytes: 4000, useful_write_bytes: 4000, write_back_bytes: 4000}
  gpu.memory.clients.constant: {crossbar_bytes: 60288, fill_bytes: 1376, useful_read_bytes: 60288}
  gpu.memory.clients.depth: {crossbar_bytes: 8750464, fill_bytes: 167936, useful_read_bytes: 5603476, useful_write_bytes: 2119092, write_back_bytes: 905248}
  gpu.memory.clients.index: {crossbar_bytes: 18688, fill_bytes: 11552, useful_read_bytes: 18688}
  gpu.memory.clients.instruction: {crossbar_bytes: 422656, fill_bytes: 27136, useful_read_bytes: 422656}
  gpu.memory.clients.texture: {crossbar_bytes: 68546752, fill_bytes: 42857280, useful_read_bytes: 68546752}
  gpu.memory.clients.vertex: {crossbar_bytes: 183456, fill_bytes: 18656, useful_read_bytes: 183456}
  gpu.memory.crossbar: {blocked_cycles: 40925, busy_cycles: 365283, requests: 977533, starved_cycles: 38043, waits: 105850}
  gpu.memory.crossbar.front: {request_bytes: 10016, response_bytes: 18688}
  gpu.memory.crossbar.front.tlb: {hits: 215}
  gpu.memory.crossbar.gpc*_sm*: {request_bytes: 24186944, response_bytes: 72535008}
  gpu.memory.crossbar.gpc*_sm*.tlb: {hits: 741108}
  gpu.memory.crossbar.rop*: {request_bytes: 22403360, response_bytes: 14185696}
  gpu.memory.crossbar.rop*.tlb: {hits: 195410}
  gpu.memory.mmu.l2_tlb*: {starved_cycles: 2221255}
  gpu.memory.mmu.l3_tlb: {starved_cycles: 444251}
  gpu.memory.mmu.walker: {starved_cycles: 444251}
  gpu.memory.partition*.dram: {activates: 311281, active_clocks: 4971429, attribute_moved_bytes: 885440, attribute_useful_bytes: 885440, auto_precharges: 201497, bus_activate_limit_clocks: 63110, bus_idle_clocks: 612860, bus_read_clocks: 2919482, bus_refresh_clocks: 372984, bus_row_conflict_clocks: 179857, bus_row_miss_clocks: 37875, bus_row_reopen_clocks: 8511, bus_row_wait_clocks: 289353, bus_spacing_clocks: 236896, bus_turnaround_clocks: 179021, bus_write_clocks: 912948, busy_cycles: 4958853, color_moved_bytes: 16440256, color_useful_bytes: 15685743, command_moved_bytes: 4000, command_useful_bytes: 4000, constant_moved_bytes: 1376, constant_useful_bytes: 1376, depth_moved_bytes: 1073184, depth_useful_bytes: 969309, dram_read_bytes: 46711712, dram_write_bytes: 14607168, index_moved_bytes: 11552, index_useful_bytes: 11552, instruction_moved_bytes: 27136, instruction_useful_bytes: 27136, precharges: 109801, read_latency_clocks: 77835948, read_latency_under_1024: 8539, read_latency_under_128: 224233, read_latency_under_2048: 39, read_latency_under_256: 160990, read_latency_under_32: 7205, read_latency_under_512: 63013, read_latency_under_64: 35820, reads: 499839, refreshed_banks: 26624, refreshes: 1664, right_close_guesses: 58675, right_keep_guesses: 33036, row_conflicts: 93077, row_hits: 1608546, row_misses: 214592, row_reopens: 10996, starved_cycles: 564691, texture_moved_bytes: 42857280, texture_useful_bytes: 41409408, vertex_moved_bytes: 18656, vertex_useful_bytes: 18656, write_drains: 6057, write_latency_clocks: 38699949, write_latency_under_1024: 15068, write_latency_under_128: 3855, write_latency_under_16: 13, write_latency_under_2048: 7488, write_latency_under_256: 20422, write_latency_under_32: 220, write_latency_under_4096: 1684, write_latency_under_512: 23360, write_latency_under_64: 1321, write_latency_under_8192: 34, writes: 73465, wrong_close_guesses: 10698, wrong_keep_guesses: 98583}
  gpu.memory.partition*.l2: {blocked_cycles: 471432, busy_cycles: 2018001, cleared_lines: 48960, compressed_lines: 19974, expansions: 586, incompressible_lines: 45895, read_hits: 320361, read_merges: 87383, read_misses: 444865, saved_bytes: 14232096, starved_cycles: 1064575, writes: 75964}
  gpu.pixel_crossbar.replies: {busy_cycles: 56341, bytes: 729072, packets: 70293, starved_cycles: 387910, wait_cycles: 2608}
  gpu.pixel_crossbar.requests: {blocked_cycles: 20873, busy_cycles: 130527, bytes: 18803560, packets: 101795, starved_cycles: 292851, wait_cycles: 7355788}
  gpu.rop*: {blocked_cycles: 1777441, busy_cycles: 326575, color_blended: 999805, color_written: 2170595, depth_passed: 1524768, depth_tested: 1583050, draw_switches: 212, request_count: 101795, starved_cycles: 1449992}
  gpu.rop*.cache: {fast_cleared_bytes: 12533760, fill_bytes: 14185696, hits: 130803, misses: 113569, written_bytes: 16792560}
  gpu.stream_output: {starved_cycles: 444251}
  gpu.task_distributor: {starved_cycles: 444251}
  gpu.work_crossbar: {blocked_cycles: 309943, busy_cycles: 2803, copies: 49448, starved_cycles: 131505, triangles: 20218}
  gpu.workgroup_distributor: {starved_cycles: 444251}
scenes/gearbox tegra-x1:
  cycles: [1222467, 1127076]
  image_hash: 81ed2719536038cf
  counter_hash: eeaf792c05efda42
  gpu.copy_engine: {starved_cycles: 1127076}
  gpu.display: {starved_cycles: 1127076}
  gpu.distributor: {batches: 1737, blocked_cycles: 856419, busy_cycles: 38194, starved_cycles: 232463, triangles: 38194}
  gpu.distributor.cache: {fill_bytes: 173088, hits: 3293, misses: 1800}
  gpu.front_end: {blocked_cycles: 1115659, busy_cycles: 11416, constant_bytes: 37752, context_wait_cycles: 578955, drain_wait_cycles: 536028, draws_started: 243, methods: 1052, program_switches: 2, rop_flushes: 1, rop_wait_cycles: 676, starved_cycles: 1}
  gpu.gpc*.binner: {starved_cycles: 1127076}
  gpu.gpc*.pre_rop: {blocked_cycles: 935533, busy_cycles: 177397, command_waits: 1, early_z_rejected: 824430, early_z_tiles: 81693, fragment_invocations: 1300745, quads: 417444, samples_passed: 4468853, starved_cycles: 14146, warps: 52361}
  gpu.gpc*.raster: {blocked_cycles: 965380, busy_cycles: 151981, coarse_tiles: 118184, culled: 22072, quads: 500621, samples: 5293283, starved_cycles: 9715, triangles_set_up: 16122, z_culled_tiles: 28511}
  gpu.gpc*.sm*.attribute_setup: {blocked_cycles: 16741, busy_cycles: 74033, starved_cycles: 2163378, triangles: 21702, varying_bytes: 1105280}
  gpu.gpc*.sm*.core: {attribute_instructions: 147561, attribute_rows: 460364, blocked_cycles: 161, busy_cycles: 1097159, control_instructions: 54098, fp32_instructions: 1663812, helper_instructions: 20499722, helper_lanes: 369031, integer_instructions: 70046, pixel_warps_launched: 52361, register_read_bytes: 444236696, register_write_bytes: 279907576, resident_warp_cycles: 17215251, sfu_instructions: 239085, slots_attribute: 1141802, slots_constant: 1473208, slots_dependency: 2332924, slots_no_warp: 8429874, slots_pipe_busy: 575148, slots_unpaired: 1905458, starved_cycles: 1156832, thread_instructions: 69017908, vertex_warps_launched: 1737, warp_instructions: 2174602, slots_fetch: 200}
  gpu.gpc*.sm*.core.constant_cache: {fill_bytes: 92928, hits: 5822, misses: 1452}
  gpu.gpc*.sm*.core.scheduler*.dispatch*: {instructions: 2174602}
  gpu.gpc*.sm*.geometry: {starved_cycles: 2254152}
  gpu.gpc*.sm*.l1: {attribute_bytes: 2090816, busy_cycles: 16378, starved_cycles: 2237774}
  gpu.gpc*.sm*.tess_control: {starved_cycles: 2254152}
  gpu.gpc*.sm*.tessellator: {starved_cycles: 2254152}
  gpu.gpc*.sm*.texture: {starved_cycles: 2254152}
  gpu.gpc*.sm*.vertex_fetch: {attributes: 100420, blocked_cycles: 1703360, busy_cycles: 50210, starved_cycles: 500582, vertex_invocations: 50210}
  gpu.gpc*.sm*.vertex_fetch.cache: {fill_bytes: 574624, hits: 7256, misses: 5958}
  gpu.gpc*.sm*.viewport: {blocked_cycles: 1675586, busy_cycles: 114582, primitives: 38194, starved_cycles: 463984, varying_bytes: 985536}
  gpu.gpc*.sm*.core.instruction_cache: {fill_bytes: 256, misses: 1}
  gpu.host_interface: {blocked_cycles: 539186, busy_cycles: 386, doorbells: 1, link_bytes: 9800, pushbuffer_bytes: 8928, reports: 1, starved_cycles: 587504}
  gpu.memory.clients.attribute: {crossbar_bytes: 2090816, fill_bytes: 408064, useful_read_bytes: 1105280, useful_write_bytes: 985536, write_back_bytes: 897408}
  gpu.memory.clients.color: {crossbar_bytes: 18379744, fill_bytes: 1126848, useful_write_bytes: 17405892, write_back_bytes: 6499072}
  gpu.memory.clients.command: {crossbar_bytes: 38720, useful_write_bytes: 38720, write_back_bytes: 46464}
  gpu.memory.clients.constant: {crossbar_bytes: 92928, fill_bytes: 46400, useful_read_bytes: 92928}
  gpu.memory.clients.depth: {crossbar_bytes: 30400864, fill_bytes: 3720000, useful_read_bytes: 18104904, useful_write_bytes: 8187804, write_back_bytes: 5051200}
  gpu.memory.clients.index: {crossbar_bytes: 173088, fill_bytes: 173440, useful_read_bytes: 173088}
  gpu.memory.clients.instruction: {crossbar_bytes: 256, fill_bytes: 256, useful_read_bytes: 256}
  gpu.memory.clients.vertex: {crossbar_bytes: 574624, fill_bytes: 496064, useful_read_bytes: 574624}
  gpu.memory.crossbar: {blocked_cycles: 114698, busy_cycles: 474875, requests: 293703, starved_cycles: 537503, waits: 19171}
  gpu.memory.crossbar.front: {request_bytes: 96320, response_bytes: 173088}
  gpu.memory.crossbar.front.tlb: {hits: 2042}
  gpu.memory.crossbar.gpc*_sm*: {request_bytes: 1361248, response_bytes: 1773088}
  gpu.memory.crossbar.gpc*_sm*.tlb: {hits: 15616}
  gpu.memory.crossbar.rop*: {request_bytes: 32220704, response_bytes: 21097536}
  gpu.memory.crossbar.rop*.tlb: {hits: 272445}
  gpu.memory.mmu.l2_tlb*: {starved_cycles: 2254152}
  gpu.memory.mmu.l3_tlb: {starved_cycles: 1127076}
  gpu.memory.mmu.walker: {starved_cycles: 1127076}
  gpu.memory.partition*.dram: {activates: 96624, active_clocks: 3328646, attribute_moved_bytes: 1305472, attribute_useful_bytes: 1305472, auto_precharges: 68221, bus_activate_limit_clocks: 43731, bus_idle_clocks: 79795, bus_read_clocks: 746384, bus_refresh_clocks: 295894, bus_row_conflict_clocks: 387932, bus_row_miss_clocks: 23794, bus_row_reopen_clocks: 11067, bus_row_wait_clocks: 466524, bus_spacing_clocks: 48043, bus_turnaround_clocks: 407833, bus_write_clocks: 1562136, busy_cycles: 3543262, color_moved_bytes: 7626752, color_useful_bytes: 5736624, command_moved_bytes: 46464, command_useful_bytes: 38720, constant_moved_bytes: 46400, constant_useful_bytes: 46400, depth_moved_bytes: 8771200, depth_useful_bytes: 6332285, dram_read_bytes: 5971072, dram_write_bytes: 12497088, index_moved_bytes: 173440, index_useful_bytes: 159408, instruction_moved_bytes: 256, instruction_useful_bytes: 256, precharges: 28398, read_latency_clocks: 20439871, read_latency_under_1024: 11179, read_latency_under_128: 5272, read_latency_under_2048: 2024, read_latency_under_256: 13405, read_latency_under_4096: 5, read_latency_under_512: 19552, read_latency_under_64: 444, reads: 51881, refreshed_banks: 4608, refreshes: 576, right_close_guesses: 17251, right_keep_guesses: 9427, row_conflicts: 25601, row_hits: 192775, row_misses: 70189, row_reopens: 3632, starved_cycles: 63380, vertex_moved_bytes: 496064, vertex_useful_bytes: 459008, write_drains: 8100, write_latency_clocks: 48795757, write_latency_under_1024: 27135, write_latency_under_128: 15176, write_latency_under_2048: 7221, write_latency_under_256: 21668, write_latency_under_32: 2444, write_latency_under_4096: 60, write_latency_under_512: 38037, write_latency_under_64: 4319, writes: 116060, wrong_close_guesses: 3395, wrong_keep_guesses: 20957}
  gpu.memory.partition*.l2: {blocked_cycles: 337331, busy_cycles: 913671, cleared_lines: 57600, compressed_lines: 96760, expansions: 12060, incompressible_lines: 6777, read_hits: 101270, read_merges: 16642, read_misses: 37430, saved_bytes: 20586112, starved_cycles: 1003150, writes: 131161}
  gpu.pixel_crossbar.replies: {busy_cycles: 137394, bytes: 3270840, packets: 82083, starved_cycles: 989682, wait_cycles: 42613}
  gpu.pixel_crossbar.requests: {blocked_cycles: 917339, busy_cycles: 168512, bytes: 12553836, packets: 180669, starved_cycles: 41225, wait_cycles: 43252783}
  gpu.rop*: {blocked_cycles: 1204396, busy_cycles: 994510, color_written: 4468853, depth_passed: 4468853, depth_tested: 5293283, draw_switches: 444, request_count: 180669, starved_cycles: 55246}
  gpu.rop*.cache: {fast_cleared_bytes: 14745600, fill_bytes: 21097536, hits: 239694, misses: 141801, written_bytes: 25564896}
  gpu.stream_output: {starved_cycles: 1127076}
  gpu.task_distributor: {starved_cycles: 1127076}
  gpu.work_crossbar: {blocked_cycles: 888577, busy_cycles: 5153, copies: 38194, starved_cycles: 233346, triangles: 38194}
  gpu.workgroup_distributor: {starved_cycles: 1127076}
scenes/highlands gtx480 --set scene.target.width=320 --set scene.target.height=180:
  cycles: [1756308, 184212]
  image_hash: 671c72ce4787fb7b
  counter_hash: 088dad961b0ba4ad
  gpu.copy_engine: {starved_cycles: 92106}
  gpu.display: {starved_cycles: 92106}
  gpu.distributor: {batches: 4320, blocked_cycles: 50492, busy_cycles: 32434, starved_cycles: 9180, triangles: 129036}
  gpu.distributor.cache: {fill_bytes: 774240, hits: 1082, misses: 9286}
  gpu.front_end: {blocked_cycles: 91571, busy_cycles: 534, constant_bytes: 320, drain_wait_cycles: 91094, draws_started: 3, methods: 24, program_switches: 3, rop_flushes: 1, rop_wait_cycles: 477, starved_cycles: 1}
  gpu.gpc*.binner: {starved_cycles: 368424}
  gpu.gpc*.pre_rop: {blocked_cycles: 63373, busy_cycles: 45498, command_waits: 4, early_z_rejected: 13506, early_z_tiles: 33821, fragment_invocations: 66208, quads: 41787, samples_passed: 66208, starved_cycles: 259553, warps: 5245}
  gpu.gpc*.raster: {blocked_cycles: 768, busy_cycles: 73218, coarse_tiles: 67678, culled: 30879, quads: 49548, samples: 79714, starved_cycles: 294438, triangles_set_up: 57579, z_culled_tiles: 18597}
  gpu.gpc*.sm*.attribute_setup: {blocked_cycles: 903117, busy_cycles: 186389, starved_cycles: 1673674, triangles: 26577, varying_bytes: 1735296}
  gpu.gpc*.sm*.core: {attribute_instructions: 32414, attribute_rows: 102173, blocked_cycles: 584265, busy_cycles: 1627434, control_instructions: 9565, fp32_instructions: 881840, helper_instructions: 12980516, helper_lanes: 100940, integer_instructions: 18536, pixel_warps_launched: 5245, register_read_bytes: 210255328, register_write_bytes: 132044768, resident_warp_cycles: 72793453, sfu_instructions: 41931, slots_attribute: 187840, slots_constant: 35305, slots_dependency: 1336118, slots_no_warp: 532320, slots_pipe_busy: 696912, slots_queue_full: 545888, slots_texture: 1175507, starved_cycles: 551481, texture_instructions: 32135, thread_instructions: 32418304, vertex_warps_launched: 4320, warp_instructions: 1016421, slots_fetch: 49}
  gpu.gpc*.sm*.core.constant_cache: {fill_bytes: 4864, hits: 866, misses: 76}
  gpu.gpc*.sm*.core.scheduler*.dispatch*: {instructions: 1016421}
  gpu.gpc*.sm*.geometry: {starved_cycles: 2763180}
  gpu.gpc*.sm*.l1: {attribute_bytes: 4069376, busy_cycles: 63584, starved_cycles: 2699596}
  gpu.gpc*.sm*.tess_control: {starved_cycles: 2763180}
  gpu.gpc*.sm*.tessellator: {starved_cycles: 2763180}
  gpu.gpc*.sm*.texture: {busy_cycles: 2165101, filter_passes: 4063748, instructions: 32135, latency_cycles: 51080102, sectors: 484588, starved_cycles: 598079, taps: 4063748}
  gpu.gpc*.sm*.texture.cache: {fill_bytes: 6292864, hits: 138186, misses: 126704}
  gpu.gpc*.sm*.vertex_fetch: {attributes: 137680, blocked_cycles: 1115983, busy_cycles: 137680, starved_cycles: 1509517, vertex_invocations: 137676}
  gpu.gpc*.sm*.vertex_fetch.cache: {fill_bytes: 1894016, misses: 21278}
  gpu.gpc*.sm*.viewport: {blocked_cycles: 952774, busy_cycles: 1032288, culled: 47139, primitives: 129036, starved_cycles: 778118, varying_bytes: 2334080}
  gpu.gpc*.sm*.core.instruction_cache: {hits: 6}
  gpu.host_interface: {busy_cycles: 3, link_bytes: 32, reports: 1, starved_cycles: 92103}
  gpu.memory.clients.attribute: {crossbar_bytes: 4069376, fill_bytes: 13312, useful_read_bytes: 1735296, useful_write_bytes: 2334080, write_back_bytes: 2264448}
  gpu.memory.clients.color: {crossbar_bytes: 301920, fill_bytes: 18880, useful_read_bytes: 33412, useful_write_bytes: 264588, write_back_bytes: 212992}
  gpu.memory.clients.command: {crossbar_bytes: 384, useful_write_bytes: 384, write_back_bytes: 384}
  gpu.memory.clients.constant: {crossbar_bytes: 4864, fill_bytes: 256, useful_read_bytes: 4864}
  gpu.memory.clients.depth: {crossbar_bytes: 505472, fill_bytes: 24608, useful_read_bytes: 120076, useful_write_bytes: 196280, write_back_bytes: 68992}
  gpu.memory.clients.host: {write_back_bytes: 5888}
  gpu.memory.clients.index: {crossbar_bytes: 774240, fill_bytes: 774240, useful_read_bytes: 774240}
  gpu.memory.clients.texture: {crossbar_bytes: 6292864, fill_bytes: 1102368, useful_read_bytes: 6292864}
  gpu.memory.clients.vertex: {crossbar_bytes: 1894016, fill_bytes: 780416, useful_read_bytes: 1894016}
  gpu.memory.crossbar: {blocked_cycles: 13, busy_cycles: 73978, requests: 182579, starved_cycles: 18115, waits: 209}
  gpu.memory.crossbar.front: {request_bytes: 297536, response_bytes: 774240}
  gpu.memory.crossbar.front.tlb: {hits: 9289}
  gpu.memory.crossbar.gpc*_sm*: {request_bytes: 7289568, response_bytes: 9927040}
  gpu.memory.crossbar.gpc*_sm*.tlb: {hits: 163978}
  gpu.memory.crossbar.rop*: {request_bytes: 698816, response_bytes: 316544}
  gpu.memory.crossbar.rop*.tlb: {hits: 8592}
  gpu.memory.mmu.l2_tlb*: {starved_cycles: 460530}
  gpu.memory.mmu.l3_tlb: {starved_cycles: 92106}
  gpu.memory.mmu.walker: {starved_cycles: 92106}
  gpu.memory.partition*.dram: {activates: 23558, active_clocks: 1416867, attribute_moved_bytes: 2277760, attribute_useful_bytes: 2277760, auto_precharges: 3603, bus_activate_limit_clocks: 5608, bus_idle_clocks: 703832, bus_read_clocks: 169630, bus_refresh_clocks: 25665, bus_row_conflict_clocks: 166978, bus_row_miss_clocks: 31283, bus_row_reopen_clocks: 5095, bus_row_wait_clocks: 208964, bus_spacing_clocks: 99629, bus_turnaround_clocks: 90637, bus_write_clocks: 159560, busy_cycles: 859661, color_moved_bytes: 231872, color_useful_bytes: 230144, depth_moved_bytes: 93600, depth_useful_bytes: 92616, dram_read_bytes: 2714080, dram_write_bytes: 2552960, host_moved_bytes: 5888, host_useful_bytes: 5888, index_moved_bytes: 774240, index_useful_bytes: 774240, precharges: 19985, read_latency_clocks: 2256515, read_latency_under_128: 9966, read_latency_under_16: 3105, read_latency_under_256: 690, read_latency_under_32: 8961, read_latency_under_64: 23144, reads: 45883, refreshed_banks: 6528, refreshes: 408, right_close_guesses: 1541, right_keep_guesses: 13514, row_conflicts: 14411, row_hits: 141126, row_misses: 9058, row_reopens: 916, starved_cycles: 598267, texture_moved_bytes: 1102368, texture_useful_bytes: 1102368, vertex_moved_bytes: 780416, vertex_useful_bytes: 780416, write_drains: 6786, write_latency_clocks: 851644, write_latency_under_128: 3588, write_latency_under_256: 1385, write_latency_under_32: 574, write_latency_under_512: 157, write_latency_under_64: 4670, writes: 10378, wrong_close_guesses: 911, wrong_keep_guesses: 17346, read_latency_under_512: 17, command_moved_bytes: 384, command_useful_bytes: 384, constant_moved_bytes: 256, constant_useful_bytes: 256, write_latency_under_1024: 2, write_latency_under_16: 2}
  gpu.memory.partition*.l2: {busy_cycles: 467565, cleared_lines: 960, compressed_lines: 732, expansions: 1, incompressible_lines: 662, read_hits: 115408, read_merges: 10291, read_misses: 44945, saved_bytes: 98400, starved_cycles: 637707, writes: 10975}
  gpu.pixel_crossbar.replies: {busy_cycles: 14441, bytes: 541888, packets: 33915, starved_cycles: 77665, wait_cycles: 7425}
  gpu.pixel_crossbar.requests: {blocked_cycles: 444, busy_cycles: 25996, bytes: 1732352, packets: 45422, starved_cycles: 65666, wait_cycles: 45468}
  gpu.rop*: {blocked_cycles: 155133, busy_cycles: 32608, color_blended: 8608, color_written: 66208, depth_passed: 66208, depth_tested: 79714, draw_switches: 18, request_count: 45422, starved_cycles: 364895}
  gpu.rop*.cache: {fast_cleared_bytes: 245760, fill_bytes: 316544, hits: 59789, misses: 6499, written_bytes: 457028}
  gpu.stream_output: {starved_cycles: 92106}
  gpu.task_distributor: {starved_cycles: 92106}
  gpu.work_crossbar: {busy_cycles: 10655, copies: 88458, starved_cycles: 81451, triangles: 81897}
  gpu.workgroup_distributor: {starved_cycles: 92106}
experiments/scenes/decals geforce4-ti4600:
  cycles: [57578, 40605]
  image_hash: e80df6320ebf6830
  counter_hash: 740059b0084a0cfc
  gpu.copy_engine: {starved_cycles: 40605}
  gpu.display: {starved_cycles: 40605}
  gpu.distributor: {batches: 1, busy_cycles: 2, starved_cycles: 40603, triangles: 2}
  gpu.distributor.cache: {hits: 1}
  gpu.front_end: {blocked_cycles: 40563, busy_cycles: 41, drain_wait_cycles: 40268, draws_started: 1, methods: 3, rop_flushes: 1, rop_wait_cycles: 295, starved_cycles: 1}
  gpu.gpc*.binner: {starved_cycles: 40605}
  gpu.gpc*.pre_rop: {blocked_cycles: 32986, busy_cycles: 4515, command_waits: 1, fragment_invocations: 65536, quads: 16512, samples_passed: 65536, starved_cycles: 3104, warps: 2064}
  gpu.gpc*.raster: {blocked_cycles: 13444, busy_cycles: 16512, coarse_tiles: 1087, quads: 16512, samples: 65536, starved_cycles: 10649, triangles_set_up: 2}
  gpu.gpc*.sm*.attribute_setup: {blocked_cycles: 36048, busy_cycles: 2064, starved_cycles: 2493, triangles: 2}
  gpu.gpc*.sm*.core: {attribute_instructions: 4133, attribute_rows: 12395, busy_cycles: 39826, control_instructions: 2065, conversion_instructions: 4129, fp32_instructions: 68115, helper_instructions: 24064, helper_lanes: 512, integer_instructions: 8256, pixel_warps_launched: 2064, register_read_bytes: 17701008, register_write_bytes: 14002320, resident_warp_cycles: 2500873, sfu_instructions: 2064, slots_attribute: 312, slots_dependency: 48304, slots_fetch: 50, slots_no_warp: 6444, slots_pipe_busy: 92122, slots_texture: 130, slots_unpaired: 80460, starved_cycles: 779, texture_instructions: 8256, thread_instructions: 3104296, vertex_warps_launched: 1, warp_instructions: 97018}
  gpu.gpc*.sm*.core.instruction_cache: {hits: 2}
  gpu.gpc*.sm*.core.scheduler*.dispatch*: {instructions: 97018}
  gpu.gpc*.sm*.geometry: {starved_cycles: 40605}
  gpu.gpc*.sm*.l1: {starved_cycles: 40605}
  gpu.gpc*.sm*.tess_control: {starved_cycles: 40605}
  gpu.gpc*.sm*.tessellator: {starved_cycles: 40605}
  gpu.gpc*.sm*.texture: {busy_cycles: 39584, filter_passes: 264192, instructions: 8256, latency_cycles: 768614, sectors: 27160, starved_cycles: 1021, taps: 264192}
  gpu.gpc*.sm*.texture.cache: {hits: 15808}
  gpu.gpc*.sm*.vertex_fetch: {attributes: 8, busy_cycles: 4, starved_cycles: 40601, vertex_invocations: 4}
  gpu.gpc*.sm*.vertex_fetch.cache: {hits: 2}
  gpu.gpc*.sm*.viewport: {busy_cycles: 5, primitives: 2, starved_cycles: 40600}
  gpu.host_interface: {busy_cycles: 3, link_bytes: 8, reports: 1, starved_cycles: 40602}
  gpu.memory.clients.color: {crossbar_bytes: 263168, useful_write_bytes: 262144, write_back_bytes: 263168}
  gpu.memory.crossbar: {busy_cycles: 4127, requests: 1056, starved_cycles: 36478}
  gpu.memory.crossbar.rop*: {request_bytes: 263168}
  gpu.memory.partition*.dram: {activates: 494, active_clocks: 156763, auto_precharges: 148, bus_activate_limit_clocks: 22, bus_idle_clocks: 141617, bus_refresh_clocks: 153, bus_row_conflict_clocks: 467, bus_row_miss_clocks: 769, bus_row_wait_clocks: 1266, bus_turnaround_clocks: 22, bus_write_clocks: 32948, busy_cycles: 36261, color_moved_bytes: 263792, color_useful_bytes: 262752, dram_write_bytes: 263584, precharges: 336, refreshed_banks: 544, refreshes: 136, right_close_guesses: 144, right_keep_guesses: 713, row_conflicts: 78, row_hits: 32456, row_misses: 414, row_reopens: 6, starved_cycles: 139691, write_latency_clocks: 45929, write_latency_under_128: 25, write_latency_under_16: 73, write_latency_under_256: 34, write_latency_under_32: 112, write_latency_under_512: 2, write_latency_under_64: 941, writes: 1187, wrong_close_guesses: 5, wrong_keep_guesses: 179, bus_row_reopen_clocks: 8}
  gpu.memory.partition*.l2: {busy_cycles: 4128, starved_cycles: 158292, writes: 1056}
  gpu.pixel_crossbar.replies: {busy_cycles: 2, bytes: 16, packets: 2, starved_cycles: 40603}
  gpu.pixel_crossbar.requests: {busy_cycles: 4129, bytes: 289360, packets: 2114, starved_cycles: 36476}
  gpu.rop*: {blocked_cycles: 22, busy_cycles: 16512, color_written: 65536, draw_switches: 1, request_count: 2114, starved_cycles: 24071}
  gpu.rop*.cache: {hits: 2176, written_bytes: 262144}
  gpu.stream_output: {starved_cycles: 40605}
  gpu.task_distributor: {starved_cycles: 40605}
  gpu.work_crossbar: {busy_cycles: 1, copies: 2, starved_cycles: 40604, triangles: 2}
  gpu.workgroup_distributor: {starved_cycles: 40605}
experiments/scenes/occlusion geforce4-mx460:
  cycles: [2508377, 2201611]
  image_hash: 83c9fa2eb14545e9
  counter_hash: a48db960937519d5
  gpu.copy_engine: {starved_cycles: 2201611}
  gpu.display: {starved_cycles: 2201611}
  gpu.distributor: {batches: 8809, blocked_cycles: 1932312, busy_cycles: 262146, starved_cycles: 7153, triangles: 262146}
  gpu.distributor.cache: {fill_bytes: 3145760, hits: 2056, misses: 31321}
  gpu.front_end: {blocked_cycles: 2201285, busy_cycles: 325, constant_bytes: 180, drain_wait_cycles: 2168076, draws_started: 9, methods: 25, rop_flushes: 1, rop_wait_cycles: 33209, starved_cycles: 1}
  gpu.gpc*.binner: {starved_cycles: 2201611}
  gpu.gpc*.pre_rop: {blocked_cycles: 31061, busy_cycles: 20697, command_waits: 1, early_z_rejected: 616, early_z_tiles: 4776, fragment_invocations: 262144, quads: 65792, samples_passed: 262144, starved_cycles: 2149853, warps: 8224}
  gpu.gpc*.raster: {blocked_cycles: 30285, busy_cycles: 208385, coarse_tiles: 81439, culled: 32, quads: 66408, samples: 262760, starved_cycles: 1962941, triangles_set_up: 76770, z_culled_tiles: 75554}
  gpu.gpc*.sm*.attribute_setup: {busy_cycles: 8224, starved_cycles: 2193387, triangles: 2}
  gpu.gpc*.sm*.core: {attribute_instructions: 51684, attribute_rows: 172085, blocked_cycles: 7, busy_cycles: 478596, control_instructions: 17033, fp32_instructions: 135094, helper_instructions: 14336, helper_lanes: 1024, pixel_warps_launched: 8224, register_read_bytes: 37791376, register_write_bytes: 28244416, resident_warp_cycles: 2351895, sfu_instructions: 8224, slots_attribute: 345236, slots_constant: 8118, slots_dependency: 425942, slots_no_warp: 15801838, slots_pipe_busy: 681850, slots_unpaired: 137869, starved_cycles: 1723008, thread_instructions: 6779708, vertex_warps_launched: 8809, warp_instructions: 212035}
  gpu.gpc*.sm*.core.constant_cache: {fill_bytes: 576, hits: 26, misses: 9}
  gpu.gpc*.sm*.core.scheduler*.dispatch*: {instructions: 212035}
  gpu.gpc*.sm*.geometry: {starved_cycles: 2201611}
  gpu.gpc*.sm*.l1: {starved_cycles: 2201611}
  gpu.gpc*.sm*.tess_control: {starved_cycles: 2201611}
  gpu.gpc*.sm*.tessellator: {starved_cycles: 2201611}
  gpu.gpc*.sm*.texture: {starved_cycles: 2201611}
  gpu.gpc*.sm*.vertex_fetch: {attributes: 562792, blocked_cycles: 1909404, busy_cycles: 281396, starved_cycles: 10811, vertex_invocations: 281396}
  gpu.gpc*.sm*.vertex_fetch.cache: {fill_bytes: 6341248, hits: 10944, misses: 75938}
  gpu.gpc*.sm*.viewport: {blocked_cycles: 134897, busy_cycles: 2064143, culled: 185344, primitives: 262146, starved_cycles: 2571}
  gpu.host_interface: {busy_cycles: 3, link_bytes: 8, reports: 1, starved_cycles: 2201608}
  gpu.memory.clients.color: {crossbar_bytes: 1052672, useful_write_bytes: 1048576, write_back_bytes: 1052672}
  gpu.memory.clients.command: {crossbar_bytes: 288, useful_write_bytes: 288, write_back_bytes: 288}
  gpu.memory.clients.constant: {crossbar_bytes: 576, fill_bytes: 576, useful_read_bytes: 576}
  gpu.memory.clients.depth: {crossbar_bytes: 3155456, fill_bytes: 538112, useful_read_bytes: 1048960, useful_write_bytes: 1835008, write_back_bytes: 552960}
  gpu.memory.clients.index: {crossbar_bytes: 3145760, fill_bytes: 3145760, useful_read_bytes: 3145760}
  gpu.memory.clients.vertex: {crossbar_bytes: 6341248, fill_bytes: 6341248, useful_read_bytes: 6341248}
  gpu.memory.crossbar: {blocked_cycles: 16218, busy_cycles: 149575, requests: 123973, starved_cycles: 2035818, waits: 1474}
  gpu.memory.crossbar.front: {request_bytes: 501424, response_bytes: 3145760}
  gpu.memory.crossbar.gpc*_sm*: {request_bytes: 1215152, response_bytes: 6341824}
  gpu.memory.crossbar.rop*: {request_bytes: 3222016, response_bytes: 1054208}
  gpu.memory.partition*.dram: {activates: 40840, active_clocks: 3871978, auto_precharges: 16481, bus_activate_limit_clocks: 1766, bus_idle_clocks: 3084217, bus_read_clocks: 626606, bus_refresh_clocks: 10059, bus_row_conflict_clocks: 167102, bus_row_miss_clocks: 18061, bus_row_reopen_clocks: 3941, bus_row_wait_clocks: 190870, bus_spacing_clocks: 46, bus_turnaround_clocks: 24075, bus_write_clocks: 100426, busy_cycles: 1072920, color_moved_bytes: 1053440, color_useful_bytes: 1049344, command_moved_bytes: 288, command_useful_bytes: 288, constant_moved_bytes: 576, constant_useful_bytes: 576, depth_moved_bytes: 1091008, depth_useful_bytes: 819520, dram_read_bytes: 10025696, dram_write_bytes: 1606816, index_moved_bytes: 3145760, index_useful_bytes: 3145760, precharges: 24360, read_latency_clocks: 2856716, read_latency_under_128: 1347, read_latency_under_16: 29414, read_latency_under_256: 66, read_latency_under_32: 57735, read_latency_under_64: 27122, reads: 115684, refreshed_banks: 7528, refreshes: 1882, right_close_guesses: 4131, right_keep_guesses: 36140, row_conflicts: 18591, row_hits: 686243, row_misses: 22198, row_reopens: 1581, starved_cycles: 2963366, vertex_moved_bytes: 6341248, vertex_useful_bytes: 6341248, write_drains: 5189, write_latency_clocks: 387476, write_latency_under_128: 860, write_latency_under_16: 2903, write_latency_under_256: 86, write_latency_under_32: 5311, write_latency_under_512: 5, write_latency_under_64: 3542, writes: 12707, wrong_close_guesses: 1544, wrong_keep_guesses: 19908}
  gpu.memory.partition*.l2: {blocked_cycles: 47814, busy_cycles: 298655, compressed_lines: 8064, expansions: 4032, read_misses: 111524, saved_bytes: 3096576, starved_cycles: 4056753, writes: 12449}
  gpu.pixel_crossbar.replies: {busy_cycles: 4778, bytes: 76432, packets: 4778, starved_cycles: 2196833}
  gpu.pixel_crossbar.requests: {blocked_cycles: 77265, busy_cycles: 18426, bytes: 1285872, packets: 13098, starved_cycles: 2105920, wait_cycles: 299492}
  gpu.rop*: {blocked_cycles: 19862, busy_cycles: 149632, cleared: 262144, color_written: 262144, depth_passed: 262144, depth_tested: 262760, draw_switches: 3, request_count: 13098, starved_cycles: 2032117}
  gpu.rop*.cache: {fill_bytes: 1054208, hits: 13064, misses: 4256, written_bytes: 2883584}
  gpu.stream_output: {starved_cycles: 2201611}
  gpu.task_distributor: {starved_cycles: 2201611}
  gpu.work_crossbar: {blocked_cycles: 137895, busy_cycles: 16088, copies: 76802, starved_cycles: 2047628, triangles: 76802}
  gpu.workgroup_distributor: {starved_cycles: 2201611}
experiments/scenes/half-pairs tegra-x1:
  cycles: [47376, 38461]
  image_hash: e5a30130fb52543c
  counter_hash: a5df6318aeffb5b7
  gpu.copy_engine: {starved_cycles: 38461}
  gpu.display: {starved_cycles: 38461}
  gpu.distributor: {batches: 1, busy_cycles: 2, starved_cycles: 38459, triangles: 2}
  gpu.distributor.cache: {hits: 1}
  gpu.front_end: {blocked_cycles: 38419, busy_cycles: 41, drain_wait_cycles: 37756, draws_started: 1, methods: 3, rop_flushes: 1, rop_wait_cycles: 663, starved_cycles: 1}
  gpu.gpc*.binner: {starved_cycles: 38461}
  gpu.gpc*.pre_rop: {blocked_cycles: 29270, busy_cycles: 4433, command_waits: 1, fragment_invocations: 65536, quads: 16512, samples_passed: 65536, starved_cycles: 4758, warps: 2064}
  gpu.gpc*.raster: {blocked_cycles: 21948, busy_cycles: 4140, coarse_tiles: 1087, quads: 16512, samples: 65536, starved_cycles: 12373, triangles_set_up: 2}
  gpu.gpc*.sm*.attribute_setup: {blocked_cycles: 65968, busy_cycles: 2064, starved_cycles: 8890, triangles: 4, varying_bytes: 128}
  gpu.gpc*.sm*.core: {attribute_instructions: 4133, attribute_rows: 12395, busy_cycles: 72350, control_instructions: 2065, conversion_instructions: 10321, fp16_instructions: 266256, fp32_instructions: 8259, pixel_warps_launched: 2064, register_read_bytes: 71067792, register_write_bytes: 36987024, resident_warp_cycles: 4494753, slots_attribute: 758, slots_dependency: 2090, slots_no_warp: 36088, slots_pipe_busy: 304, slots_unpaired: 284390, starved_cycles: 4572, thread_instructions: 9312808, warp_instructions: 291034, helper_instructions: 72192, helper_lanes: 512, slots_fetch: 712, vertex_warps_launched: 1}
  gpu.gpc*.sm*.core.scheduler*.dispatch*: {instructions: 291034}
  gpu.gpc*.sm*.geometry: {starved_cycles: 76922}
  gpu.gpc*.sm*.l1: {attribute_bytes: 192, busy_cycles: 3, starved_cycles: 76919}
  gpu.gpc*.sm*.tess_control: {starved_cycles: 76922}
  gpu.gpc*.sm*.tessellator: {starved_cycles: 76922}
  gpu.gpc*.sm*.texture: {starved_cycles: 76922}
  gpu.gpc*.sm*.vertex_fetch: {starved_cycles: 76918, attributes: 8, busy_cycles: 4, vertex_invocations: 4}
  gpu.gpc*.sm*.viewport: {starved_cycles: 76916, busy_cycles: 6, primitives: 2, varying_bytes: 64}
  gpu.gpc*.sm*.core.instruction_cache: {fill_bytes: 512, hits: 1, misses: 2}
  gpu.gpc*.sm*.vertex_fetch.cache: {fill_bytes: 96, misses: 2}
  gpu.host_interface: {busy_cycles: 2, link_bytes: 32, reports: 1, starved_cycles: 38459}
  gpu.memory.clients.attribute: {crossbar_bytes: 192, useful_read_bytes: 128, useful_write_bytes: 64}
  gpu.memory.clients.color: {crossbar_bytes: 265728, useful_write_bytes: 262144, write_back_bytes: 11712}
  gpu.memory.clients.host: {write_back_bytes: 256}
  gpu.memory.clients.instruction: {crossbar_bytes: 512, fill_bytes: 512, useful_read_bytes: 512}
  gpu.memory.clients.vertex: {crossbar_bytes: 96, fill_bytes: 128, useful_read_bytes: 96}
  gpu.memory.crossbar: {busy_cycles: 3162, requests: 1059, starved_cycles: 35299}
  gpu.memory.crossbar.gpc*_sm*: {request_bytes: 256, response_bytes: 736}
  gpu.memory.crossbar.gpc*_sm*.tlb: {hits: 7}
  gpu.memory.crossbar.rop*: {request_bytes: 265728}
  gpu.memory.crossbar.rop*.tlb: {hits: 1052}
  gpu.memory.mmu.l2_tlb*: {starved_cycles: 76922}
  gpu.memory.mmu.l3_tlb: {starved_cycles: 38461}
  gpu.memory.mmu.walker: {starved_cycles: 38461}
  gpu.memory.partition*.dram: {activates: 97, active_clocks: 89754, auto_precharges: 8, bus_activate_limit_clocks: 256, bus_idle_clocks: 116350, bus_read_clocks: 80, bus_refresh_clocks: 1866, bus_row_conflict_clocks: 853, bus_row_miss_clocks: 1711, bus_row_reopen_clocks: 112, bus_row_wait_clocks: 2932, bus_turnaround_clocks: 76, bus_write_clocks: 1712, busy_cycles: 8651, color_moved_bytes: 11712, color_useful_bytes: 11712, dram_read_bytes: 640, dram_write_bytes: 13696, host_moved_bytes: 256, host_useful_bytes: 256, precharges: 83, read_latency_clocks: 287, read_latency_under_64: 3, reads: 4, refreshed_banks: 144, refreshes: 18, right_close_guesses: 2, right_keep_guesses: 85, row_conflicts: 17, row_hits: 127, row_misses: 80, row_reopens: 5, starved_cycles: 114425, vertex_moved_bytes: 128, vertex_useful_bytes: 96, write_drains: 4, write_latency_clocks: 11588, write_latency_under_128: 21, write_latency_under_256: 11, write_latency_under_32: 55, write_latency_under_512: 6, write_latency_under_64: 78, writes: 171, wrong_close_guesses: 5, wrong_keep_guesses: 58, instruction_moved_bytes: 512, instruction_useful_bytes: 512, read_latency_under_256: 1}
  gpu.memory.partition*.l2: {busy_cycles: 4169, compressed_lines: 161, read_hits: 2, read_misses: 4, saved_bytes: 29504, starved_cycles: 72753, writes: 1053}
  gpu.pixel_crossbar.replies: {busy_cycles: 3, bytes: 32, packets: 4, starved_cycles: 38458}
  gpu.pixel_crossbar.requests: {busy_cycles: 4129, bytes: 289376, packets: 2116, starved_cycles: 34332}
  gpu.rop*: {blocked_cycles: 268, busy_cycles: 8256, color_written: 65536, draw_switches: 2, request_count: 2116, starved_cycles: 68398}
  gpu.rop*.cache: {hits: 2176, written_bytes: 262144}
  gpu.stream_output: {starved_cycles: 38461}
  gpu.task_distributor: {starved_cycles: 38461}
  gpu.work_crossbar: {busy_cycles: 1, copies: 2, starved_cycles: 38460, triangles: 2}
  gpu.workgroup_distributor: {starved_cycles: 38461}
experiments/scenes/surface gtx980 --set display.enabled=true --set display.refresh_rate=20000:
  cycles: [45366, 40266]
  image_hash: 86380162af615a4b
  counter_hash: 89ca994aaee93506
  gpu.copy_engine: {starved_cycles: 40266}
  gpu.display: {blocked_cycles: 3840, busy_cycles: 23374, refreshes: 1, starved_cycles: 13052, underruns: 10772}
  gpu.distributor: {batches: 1, busy_cycles: 1, starved_cycles: 40265, triangles: 1}
  gpu.distributor.cache: {hits: 1}
  gpu.front_end: {blocked_cycles: 40224, busy_cycles: 41, drain_wait_cycles: 38204, draws_started: 1, methods: 3, rop_flushes: 1, rop_wait_cycles: 2020, starved_cycles: 1}
  gpu.gpc*.binner: {starved_cycles: 161064}
  gpu.gpc*.pre_rop: {blocked_cycles: 16325, busy_cycles: 131038, command_waits: 4, fragment_invocations: 2073600, quads: 518400, samples_passed: 2073600, starved_cycles: 13701, warps: 64800}
  gpu.gpc*.raster: {blocked_cycles: 11256, busy_cycles: 129600, coarse_tiles: 32400, quads: 518400, samples: 2073600, starved_cycles: 20208, triangles_set_up: 4}
  gpu.gpc*.sm*.attribute_setup: {blocked_cycles: 16854, busy_cycles: 64800, starved_cycles: 562602, triangles: 16}
  gpu.gpc*.sm*.core: {attribute_instructions: 64803, attribute_rows: 259207, busy_cycles: 249184, control_instructions: 64801, fp32_instructions: 259203, pixel_warps_launched: 64800, register_read_bytes: 33177684, register_write_bytes: 33177684, resident_warp_cycles: 3126489, slots_dependency: 540780, slots_no_warp: 3964536, slots_unpaired: 259204, starved_cycles: 395072, thread_instructions: 12441624, warp_instructions: 388808, conversion_instructions: 1, slots_attribute: 40, slots_fetch: 678, slots_pipe_busy: 2, vertex_warps_launched: 1}
  gpu.gpc*.sm*.core.scheduler*.dispatch*: {instructions: 388808}
  gpu.gpc*.sm*.geometry: {starved_cycles: 644256}
  gpu.gpc*.sm*.l1: {starved_cycles: 644256}
  gpu.gpc*.sm*.tess_control: {starved_cycles: 644256}
  gpu.gpc*.sm*.tessellator: {starved_cycles: 644256}
  gpu.gpc*.sm*.texture: {starved_cycles: 644256}
  gpu.gpc*.sm*.vertex_fetch: {starved_cycles: 644254, attributes: 3, busy_cycles: 2, vertex_invocations: 3}
  gpu.gpc*.sm*.viewport: {starved_cycles: 644253, busy_cycles: 3, primitives: 1}
  gpu.gpc*.sm*.core.instruction_cache: {fill_bytes: 256, misses: 1}
  gpu.gpc*.sm*.vertex_fetch.cache: {fill_bytes: 32, misses: 1}
  gpu.host_interface: {busy_cycles: 3, link_bytes: 32, reports: 1, starved_cycles: 40263}
  gpu.memory.clients.color: {crossbar_bytes: 8294400, useful_write_bytes: 8294400, write_back_bytes: 1157056}
  gpu.memory.clients.display: {crossbar_bytes: 5977088, fill_bytes: 534400, useful_read_bytes: 5977088}
  gpu.memory.clients.instruction: {crossbar_bytes: 256, fill_bytes: 256, useful_read_bytes: 256}
  gpu.memory.clients.vertex: {crossbar_bytes: 32, fill_bytes: 32, useful_read_bytes: 32}
  gpu.memory.crossbar: {blocked_cycles: 2092, busy_cycles: 36812, requests: 55750, starved_cycles: 1362, waits: 3399}
  gpu.memory.crossbar.display: {request_bytes: 747136, response_bytes: 2937856}
  gpu.memory.crossbar.gpc*_sm*: {request_bytes: 64, response_bytes: 288}
  gpu.memory.crossbar.gpc*_sm*.tlb: {hits: 2}
  gpu.memory.crossbar.rop*: {request_bytes: 8294400}
  gpu.memory.crossbar.rop*.tlb: {hits: 32400}
  gpu.memory.mmu.l2_tlb*: {starved_cycles: 201330}
  gpu.memory.mmu.l3_tlb: {starved_cycles: 40266}
  gpu.memory.mmu.walker: {starved_cycles: 40266}
  gpu.memory.partition*.dram: {activates: 25372, active_clocks: 435809, auto_precharges: 10245, bus_activate_limit_clocks: 73235, bus_idle_clocks: 75796, bus_read_clocks: 33256, bus_refresh_clocks: 30785, bus_row_conflict_clocks: 93139, bus_row_miss_clocks: 7644, bus_row_reopen_clocks: 8617, bus_row_wait_clocks: 182635, bus_spacing_clocks: 19747, bus_turnaround_clocks: 86275, bus_write_clocks: 72154, busy_cycles: 433568, color_moved_bytes: 1156608, color_useful_bytes: 1156608, display_moved_bytes: 533472, display_useful_bytes: 533472, dram_read_bytes: 532096, dram_write_bytes: 1154464, precharges: 15211, read_latency_clocks: 1828772, read_latency_under_1024: 43, read_latency_under_128: 9615, read_latency_under_256: 2822, read_latency_under_32: 598, read_latency_under_512: 887, read_latency_under_64: 2656, reads: 16621, refreshed_banks: 2432, refreshes: 152, right_close_guesses: 1800, right_keep_guesses: 11015, row_conflicts: 13494, row_hits: 27487, row_misses: 11724, row_reopens: 1275, starved_cycles: 67080, write_drains: 2829, write_latency_clocks: 5361952, write_latency_under_1024: 473, write_latency_under_128: 6870, write_latency_under_16: 4951, write_latency_under_256: 13005, write_latency_under_32: 2067, write_latency_under_512: 5425, write_latency_under_64: 3286, writes: 36077, wrong_close_guesses: 1029, wrong_keep_guesses: 12804, instruction_moved_bytes: 256, instruction_useful_bytes: 256, vertex_moved_bytes: 32, vertex_useful_bytes: 32}
  gpu.memory.partition*.l2: {blocked_cycles: 34779, busy_cycles: 231271, compressed_lines: 36158, read_hits: 6646, read_misses: 16702, saved_bytes: 11840192, starved_cycles: 56078, writes: 32400}
  gpu.pixel_crossbar.replies: {busy_cycles: 21, bytes: 512, packets: 64, starved_cycles: 40245, wait_cycles: 18}
  gpu.pixel_crossbar.requests: {blocked_cycles: 1254, busy_cycles: 35719, bytes: 9072512, packets: 64864, starved_cycles: 3293, wait_cycles: 1537232}
  gpu.rop*: {blocked_cycles: 35662, busy_cycles: 259200, color_written: 2073600, draw_switches: 8, request_count: 64864, starved_cycles: 27266}
  gpu.rop*.cache: {hits: 64800, written_bytes: 8294400}
  gpu.stream_output: {starved_cycles: 40266}
  gpu.task_distributor: {starved_cycles: 40266}
  gpu.work_crossbar: {busy_cycles: 1, copies: 4, starved_cycles: 40265, triangles: 1}
  gpu.workgroup_distributor: {starved_cycles: 40266}
validation/scenes/branch-4x4 gtx680:
  cycles: [134468, 122981]
  image_hash: 7ba733c548efc289
  counter_hash: ba068bc4ca57a573
  gpu.copy_engine: {starved_cycles: 122981}
  gpu.display: {starved_cycles: 122981}
  gpu.distributor: {batches: 2, busy_cycles: 1, starved_cycles: 122980, triangles: 4}
  gpu.distributor.cache: {hits: 2}
  gpu.front_end: {blocked_cycles: 122897, busy_cycles: 83, drain_wait_cycles: 120372, draws_started: 1, methods: 5, rop_flushes: 1, rop_wait_cycles: 2525, starved_cycles: 1}
  gpu.gpc*.binner: {starved_cycles: 491924}
  gpu.gpc*.pre_rop: {blocked_cycles: 425470, busy_cycles: 34119, command_waits: 4, fragment_invocations: 524288, quads: 131584, samples_passed: 524288, starved_cycles: 32335, warps: 16448}
  gpu.gpc*.raster: {blocked_cycles: 344491, busy_cycles: 65792, coarse_tiles: 8446, quads: 131584, samples: 524288, starved_cycles: 81641, triangles_set_up: 16}
  gpu.gpc*.sm*.attribute_setup: {blocked_cycles: 910667, busy_cycles: 16448, starved_cycles: 56733, triangles: 32, varying_bytes: 1024}
  gpu.gpc*.sm*.core: {attribute_instructions: 49354, attribute_rows: 131606, branches: 32896, busy_cycles: 956074, control_instructions: 65794, conversion_instructions: 197378, divergent_branches: 16448, fp32_instructions: 4342282, integer_instructions: 526336, multiply_instructions: 65792, pixel_warps_launched: 16448, register_read_bytes: 701079904, register_write_bytes: 391594336, resident_warp_cycles: 60337417, sfu_instructions: 32896, slots_attribute: 332, slots_branch: 1696, slots_dependency: 116684, slots_no_warp: 221970, slots_pipe_busy: 246236, slots_unpaired: 2002548, starved_cycles: 27774, thread_instructions: 100792416, warp_instructions: 5279832, helper_instructions: 391168, helper_lanes: 2048, slots_fetch: 1486, vertex_warps_launched: 2}
  gpu.gpc*.sm*.core.scheduler*.dispatch*: {instructions: 5279832}
  gpu.gpc*.sm*.geometry: {starved_cycles: 983848}
  gpu.gpc*.sm*.l1: {attribute_bytes: 1152, busy_cycles: 18, starved_cycles: 983830}
  gpu.gpc*.sm*.tess_control: {starved_cycles: 983848}
  gpu.gpc*.sm*.tessellator: {starved_cycles: 983848}
  gpu.gpc*.sm*.texture: {starved_cycles: 983848}
  gpu.gpc*.sm*.vertex_fetch: {starved_cycles: 983844, attributes: 16, busy_cycles: 4, vertex_invocations: 8}
  gpu.gpc*.sm*.viewport: {starved_cycles: 983840, busy_cycles: 8, primitives: 4, varying_bytes: 128}
  gpu.gpc*.sm*.core.instruction_cache: {fill_bytes: 1024, misses: 4}
  gpu.gpc*.sm*.vertex_fetch.cache: {fill_bytes: 192, misses: 4}
  gpu.host_interface: {busy_cycles: 3, link_bytes: 32, reports: 1, starved_cycles: 122978}
  gpu.memory.clients.attribute: {crossbar_bytes: 1152, fill_bytes: 64, useful_read_bytes: 1024, useful_write_bytes: 128, write_back_bytes: 128}
  gpu.memory.clients.color: {crossbar_bytes: 2244608, fill_bytes: 8704, useful_write_bytes: 2113536, write_back_bytes: 787200}
  gpu.memory.clients.depth: {crossbar_bytes: 131072, useful_write_bytes: 16384}
  gpu.memory.clients.instruction: {crossbar_bytes: 1024, fill_bytes: 512, useful_read_bytes: 1024}
  gpu.memory.clients.vertex: {crossbar_bytes: 192, fill_bytes: 96, useful_read_bytes: 192}
  gpu.memory.crossbar: {blocked_cycles: 1, busy_cycles: 19572, requests: 16547, starved_cycles: 103408, waits: 57}
  gpu.memory.crossbar.gpc*_sm*: {request_bytes: 896, response_bytes: 2240}
  gpu.memory.crossbar.gpc*_sm*.tlb: {hits: 18, misses: 8}
  gpu.memory.crossbar.rop*: {request_bytes: 2375680}
  gpu.memory.crossbar.rop*.tlb: {hits: 10309, misses: 68}
  gpu.memory.mmu.l2_tlb*: {busy_cycles: 76, starved_cycles: 614829}
  gpu.memory.mmu.l2_tlb*.tlb: {hits: 76}
  gpu.memory.mmu.l3_tlb: {starved_cycles: 122981}
  gpu.memory.mmu.walker: {starved_cycles: 122981}
  gpu.memory.partition*.dram: {activates: 5028, active_clocks: 939892, attribute_moved_bytes: 192, attribute_useful_bytes: 192, auto_precharges: 1465, bus_activate_limit_clocks: 3072, bus_idle_clocks: 1317770, bus_read_clocks: 586, bus_refresh_clocks: 24487, bus_row_conflict_clocks: 16210, bus_row_miss_clocks: 33296, bus_row_reopen_clocks: 6932, bus_row_wait_clocks: 59510, bus_spacing_clocks: 16568, bus_turnaround_clocks: 808, bus_write_clocks: 49196, busy_cycles: 170519, color_moved_bytes: 795904, color_useful_bytes: 787104, dram_read_bytes: 9376, dram_write_bytes: 787136, precharges: 3563, read_latency_clocks: 4507, read_latency_under_128: 19, read_latency_under_32: 3, read_latency_under_64: 49, reads: 73, refreshed_banks: 8192, refreshes: 512, right_close_guesses: 646, right_keep_guesses: 2576, row_conflicts: 676, row_hits: 19883, row_misses: 4332, row_reopens: 619, starved_cycles: 1298409, write_drains: 72, write_latency_clocks: 300628, write_latency_under_128: 580, write_latency_under_256: 315, write_latency_under_32: 962, write_latency_under_512: 46, write_latency_under_64: 4247, writes: 6150, wrong_close_guesses: 615, wrong_keep_guesses: 2017, instruction_moved_bytes: 512, instruction_useful_bytes: 512, vertex_moved_bytes: 96, vertex_useful_bytes: 96, read_latency_under_512: 1, read_latency_under_256: 1}
  gpu.memory.partition*.l2: {busy_cycles: 41264, cleared_lines: 8192, compressed_lines: 6150, expansions: 68, read_hits: 14, saved_bytes: 795904, starved_cycles: 942584, writes: 8331, read_merges: 5, read_misses: 5}
  gpu.pixel_crossbar.replies: {busy_cycles: 13, bytes: 256, packets: 32, starved_cycles: 122968}
  gpu.pixel_crossbar.requests: {busy_cycles: 17899, bytes: 2304512, packets: 16672, starved_cycles: 105082, wait_cycles: 3}
  gpu.rop*: {blocked_cycles: 5862, busy_cycles: 67840, color_written: 524288, draw_switches: 4, request_count: 16672, starved_cycles: 418222}
  gpu.rop*.cache: {fast_cleared_bytes: 2097152, hits: 16896, written_bytes: 2097152}
  gpu.stream_output: {starved_cycles: 122981}
  gpu.task_distributor: {starved_cycles: 122981}
  gpu.work_crossbar: {busy_cycles: 2, copies: 16, starved_cycles: 122979, triangles: 4}
  gpu.workgroup_distributor: {starved_cycles: 122981}
validation/scenes/draws-switching h100-graphics:
  cycles: [29700, 21366]
  image_hash: cbb03c1753781e96
  counter_hash: 5e30630127586e97
  gpu.copy_engine: {starved_cycles: 21366}
  gpu.display: {starved_cycles: 21366}
  gpu.distributor: {batches: 100, busy_cycles: 499, starved_cycles: 20867, triangles: 200}
  gpu.distributor.cache: {hits: 100}
  gpu.front_end: {blocked_cycles: 2050, busy_cycles: 19315, constant_bytes: 1200, drain_wait_cycles: 1781, draws_started: 100, methods: 304, program_switches: 100, rop_flushes: 1, rop_wait_cycles: 269, starved_cycles: 1}
  gpu.gpc*.binner: {starved_cycles: 21366}
  gpu.gpc*.pre_rop: {blocked_cycles: 74, busy_cycles: 673, command_waits: 1, fragment_invocations: 6400, quads: 2000, samples_passed: 6400, starved_cycles: 20619, warps: 300}
  gpu.gpc*.raster: {blocked_cycles: 49, busy_cycles: 501, coarse_tiles: 200, quads: 2000, samples: 6400, starved_cycles: 20816, triangles_set_up: 200}
  gpu.gpc*.sm*.attribute_setup: {busy_cycles: 3300, starved_cycles: 82164, triangles: 200, varying_bytes: 6400}
  gpu.gpc*.sm*.core: {attribute_instructions: 900, attribute_rows: 2600, blocked_cycles: 3, busy_cycles: 8520, control_instructions: 400, fp32_instructions: 850, helper_instructions: 7200, helper_lanes: 1600, pixel_warps_launched: 300, register_read_bytes: 126400, register_write_bytes: 121600, resident_warp_cycles: 110464, slots_attribute: 15727, slots_constant: 69656, slots_dependency: 198, slots_fetch: 1540, slots_no_warp: 251029, slots_pipe_busy: 1556, starved_cycles: 76941, thread_instructions: 39200, vertex_warps_launched: 100, warp_instructions: 2150}
  gpu.gpc*.sm*.core.constant_cache: {fill_bytes: 6400, misses: 100}
  gpu.gpc*.sm*.core.instruction_cache: {fill_bytes: 512, hits: 8, misses: 2}
  gpu.gpc*.sm*.core.scheduler*.dispatch*: {instructions: 2150}
  gpu.gpc*.sm*.geometry: {starved_cycles: 85464}
  gpu.gpc*.sm*.l1: {attribute_bytes: 12800, busy_cycles: 200, starved_cycles: 85264}
  gpu.gpc*.sm*.tess_control: {starved_cycles: 85464}
  gpu.gpc*.sm*.tessellator: {starved_cycles: 85464}
  gpu.gpc*.sm*.texture: {starved_cycles: 85464}
  gpu.gpc*.sm*.vertex_fetch: {attributes: 400, busy_cycles: 1000, starved_cycles: 84464, vertex_invocations: 400}
  gpu.gpc*.sm*.vertex_fetch.cache: {hits: 100}
  gpu.gpc*.sm*.viewport: {blocked_cycles: 3, busy_cycles: 1299, primitives: 200, starved_cycles: 84162, varying_bytes: 6400}
  gpu.host_interface: {blocked_cycles: 9870, busy_cycles: 2, link_bytes: 32, reports: 1, starved_cycles: 11494}
  gpu.memory.clients.attribute: {crossbar_bytes: 12800, useful_read_bytes: 6400, useful_write_bytes: 6400}
  gpu.memory.clients.color: {crossbar_bytes: 51200, useful_write_bytes: 51200}
  gpu.memory.clients.command: {crossbar_bytes: 3200, useful_write_bytes: 3200}
  gpu.memory.clients.constant: {crossbar_bytes: 6400, fill_bytes: 3200, useful_read_bytes: 6400}
  gpu.memory.clients.depth: {crossbar_bytes: 25600, useful_write_bytes: 25600}
  gpu.memory.clients.instruction: {crossbar_bytes: 512, useful_read_bytes: 512}
  gpu.memory.crossbar: {busy_cycles: 1750, requests: 702, starved_cycles: 19616}
  gpu.memory.crossbar.front: {request_bytes: 3200}
  gpu.memory.crossbar.front.tlb: {hits: 100}
  gpu.memory.crossbar.gpc*_sm*: {request_bytes: 12864, response_bytes: 13312}
  gpu.memory.crossbar.gpc*_sm*.tlb: {hits: 302}
  gpu.memory.crossbar.rop*: {request_bytes: 76800}
  gpu.memory.crossbar.rop*.tlb: {hits: 300}
  gpu.memory.mmu.l2_tlb*: {starved_cycles: 42732}
  gpu.memory.mmu.l3_tlb: {starved_cycles: 21366}
  gpu.memory.mmu.walker: {starved_cycles: 21366}
  gpu.memory.partition*.dram: {activates: 100, active_clocks: 625450, bus_idle_clocks: 2257841, bus_read_clocks: 200, bus_refresh_clocks: 939, bus_row_miss_clocks: 1824, bus_row_wait_clocks: 1928, bus_spacing_clocks: 52, busy_cycles: 5167, constant_moved_bytes: 3200, constant_useful_bytes: 3200, dram_read_bytes: 3200, read_latency_clocks: 5319, read_latency_under_512: 2, read_latency_under_64: 95, reads: 100, refreshed_banks: 14240, refreshes: 14240, right_keep_guesses: 4, row_misses: 100, starved_cycles: 1125313, read_latency_under_128: 1, precharges: 104, bus_activate_limit_clocks: 104, read_latency_under_256: 2}
  gpu.memory.partition*.l2: {busy_cycles: 2506, far_requests: 101, read_misses: 100, starved_cycles: 1706774, writes: 500, link_bytes: 6464, copy_hits: 53, read_hits: 102}
  gpu.pixel_crossbar.replies: {busy_cycles: 94, bytes: 808, packets: 101, starved_cycles: 21272}
  gpu.pixel_crossbar.requests: {busy_cycles: 501, bytes: 36208, packets: 401, starved_cycles: 20865}
  gpu.rop*: {blocked_cycles: 245, busy_cycles: 4176, cleared: 12800, color_written: 6400, draw_switches: 92, request_count: 401, starved_cycles: 16945}
  gpu.rop*.cache: {cleaned_lines: 299, hits: 800, written_bytes: 76800}
  gpu.stream_output: {starved_cycles: 21366}
  gpu.task_distributor: {starved_cycles: 21366}
  gpu.work_crossbar: {busy_cycles: 89, copies: 200, starved_cycles: 21277, triangles: 200}
  gpu.workgroup_distributor: {starved_cycles: 21366}
validation/scenes/registers-many gtx480 --set scene.target.width=64 --set scene.target.height=64:
  cycles: [498802, 350970]
  image_hash: c950fd6fda7eeb32
  counter_hash: 04528d1d29accc70
  gpu.copy_engine: {starved_cycles: 175485}
  gpu.display: {starved_cycles: 175485}
  gpu.distributor: {batches: 2, busy_cycles: 1, starved_cycles: 175484, triangles: 4}
  gpu.distributor.cache: {hits: 2}
  gpu.front_end: {blocked_cycles: 175401, busy_cycles: 83, drain_wait_cycles: 174976, draws_started: 1, methods: 5, rop_flushes: 1, rop_wait_cycles: 425, starved_cycles: 1}
  gpu.gpc*.binner: {starved_cycles: 701940}
  gpu.gpc*.pre_rop: {blocked_cycles: 276, busy_cycles: 652, command_waits: 4, fragment_invocations: 8192, quads: 2112, samples_passed: 8192, starved_cycles: 701012, warps: 264}
  gpu.gpc*.raster: {busy_cycles: 1056, coarse_tiles: 158, quads: 2112, samples: 8192, starved_cycles: 700884, triangles_set_up: 16}
  gpu.gpc*.sm*.attribute_setup: {blocked_cycles: 1132737, busy_cycles: 336, starved_cycles: 4131477, triangles: 36, varying_bytes: 1280}
  gpu.gpc*.sm*.core: {attribute_instructions: 538, attribute_rows: 1606, blocked_cycles: 805087, branches: 2376, busy_cycles: 891701, control_instructions: 2642, fp32_instructions: 267442, helper_instructions: 604672, helper_lanes: 256, integer_instructions: 4488, load_store_instructions: 346368, pixel_warps_launched: 264, register_read_bytes: 88738144, register_write_bytes: 57818464, resident_warp_cycles: 35971140, slots_attribute: 1979, slots_branch: 24944, slots_dependency: 83065, slots_memory: 460816, slots_no_warp: 4957533, slots_pipe_busy: 589085, slots_queue_full: 3675376, slots_texture: 111340, starved_cycles: 3567762, texture_instructions: 2112, thread_instructions: 19954272, warp_instructions: 623592, conversion_instructions: 2, slots_fetch: 1370, vertex_warps_launched: 2}
  gpu.gpc*.sm*.core.scheduler*.dispatch*: {instructions: 623592}
  gpu.gpc*.sm*.geometry: {starved_cycles: 5264550}
  gpu.gpc*.sm*.l1: {attribute_bytes: 1408, blocked_cycles: 1245629, busy_cycles: 692758, local_bytes: 44335104, starved_cycles: 3326163}
  gpu.gpc*.sm*.l1.cache: {fill_bytes: 21862912, hits: 2380, misses: 170804, writes: 173184, written_bytes: 22029696}
  gpu.gpc*.sm*.tess_control: {starved_cycles: 5264550}
  gpu.gpc*.sm*.tessellator: {starved_cycles: 5264550}
  gpu.gpc*.sm*.texture: {busy_cycles: 100091, filter_passes: 67584, instructions: 2112, latency_cycles: 833718, sectors: 135168, starved_cycles: 5164459, taps: 67584}
  gpu.gpc*.sm*.texture.cache: {fill_bytes: 1179008, hits: 24581, misses: 9211}
  gpu.gpc*.sm*.vertex_fetch: {starved_cycles: 5264534, attributes: 16, busy_cycles: 16, vertex_invocations: 8}
  gpu.gpc*.sm*.viewport: {starved_cycles: 5264518, busy_cycles: 32, primitives: 4, varying_bytes: 128}
  gpu.gpc*.sm*.core.instruction_cache: {fill_bytes: 1024, misses: 4}
  gpu.gpc*.sm*.vertex_fetch.cache: {fill_bytes: 192, misses: 4}
  gpu.host_interface: {busy_cycles: 3, link_bytes: 32, reports: 1, starved_cycles: 175482}
  gpu.memory.clients.attribute: {crossbar_bytes: 1408, useful_read_bytes: 1280, useful_write_bytes: 128, write_back_bytes: 128}
  gpu.memory.clients.color: {crossbar_bytes: 18432, useful_write_bytes: 16640}
  gpu.memory.clients.depth: {crossbar_bytes: 2048, useful_write_bytes: 256}
  gpu.memory.clients.instruction: {crossbar_bytes: 1024, fill_bytes: 512, useful_read_bytes: 1024}
  gpu.memory.clients.local: {crossbar_bytes: 43892608, fill_bytes: 1482496, useful_read_bytes: 21862912, useful_write_bytes: 22029696, write_back_bytes: 3967232}
  gpu.memory.clients.texture: {crossbar_bytes: 1179008, fill_bytes: 892928, useful_read_bytes: 1179008}
  gpu.memory.clients.vertex: {crossbar_bytes: 192, fill_bytes: 96, useful_read_bytes: 192}
  gpu.memory.crossbar: {blocked_cycles: 79, busy_cycles: 164693, requests: 352344, starved_cycles: 10713, waits: 483}
  gpu.memory.crossbar.gpc*_sm*: {request_bytes: 27791200, response_bytes: 23044416}
  gpu.memory.crossbar.gpc*_sm*.tlb: {hits: 352152}
  gpu.memory.crossbar.rop*: {request_bytes: 20480}
  gpu.memory.crossbar.rop*.tlb: {hits: 96}
  gpu.memory.mmu.l2_tlb*: {starved_cycles: 877425}
  gpu.memory.mmu.l3_tlb: {starved_cycles: 175485}
  gpu.memory.mmu.walker: {starved_cycles: 175485}
  gpu.memory.partition*.dram: {activates: 23323, active_clocks: 2295925, auto_precharges: 7602, bus_activate_limit_clocks: 3982, bus_idle_clocks: 2015160, bus_read_clocks: 148502, bus_refresh_clocks: 22766, bus_row_conflict_clocks: 90107, bus_row_miss_clocks: 52397, bus_row_reopen_clocks: 8546, bus_row_wait_clocks: 155032, bus_spacing_clocks: 117852, bus_turnaround_clocks: 70422, bus_write_clocks: 247960, busy_cycles: 836561, dram_read_bytes: 2376032, dram_write_bytes: 3967360, local_moved_bytes: 5449728, local_useful_bytes: 5449728, precharges: 15711, read_latency_clocks: 1575156, read_latency_under_1024: 335, read_latency_under_128: 6146, read_latency_under_256: 474, read_latency_under_32: 741, read_latency_under_512: 629, read_latency_under_64: 10236, reads: 18562, refreshed_banks: 12288, refreshes: 768, right_close_guesses: 4492, right_keep_guesses: 4189, row_conflicts: 9114, row_hits: 175086, row_misses: 14031, row_reopens: 1587, starved_cycles: 1941139, texture_moved_bytes: 892928, texture_useful_bytes: 892928, vertex_moved_bytes: 96, vertex_useful_bytes: 96, write_drains: 6961, write_latency_clocks: 1837796, write_latency_under_1024: 232, write_latency_under_128: 5083, write_latency_under_256: 2067, write_latency_under_32: 367, write_latency_under_512: 1652, write_latency_under_64: 6213, writes: 15614, wrong_close_guesses: 1562, wrong_keep_guesses: 13840, instruction_moved_bytes: 512, instruction_useful_bytes: 512, attribute_moved_bytes: 128, attribute_useful_bytes: 128, read_latency_under_2048: 1}
  gpu.memory.partition*.l2: {blocked_cycles: 4335, busy_cycles: 1418445, cleared_lines: 128, read_hits: 161477, read_merges: 4, read_misses: 18562, starved_cycles: 683040, writes: 172173}
  gpu.pixel_crossbar.replies: {busy_cycles: 10, bytes: 296, packets: 37, starved_cycles: 175475, wait_cycles: 8}
  gpu.pixel_crossbar.requests: {busy_cycles: 529, bytes: 37448, packets: 325, starved_cycles: 174956}
  gpu.rop*: {blocked_cycles: 2278, busy_cycles: 1088, color_written: 8192, draw_switches: 6, request_count: 325, starved_cycles: 1049544}
  gpu.rop*.cache: {fast_cleared_bytes: 32768, hits: 320, written_bytes: 16384}
  gpu.stream_output: {starved_cycles: 175485}
  gpu.task_distributor: {starved_cycles: 175485}
  gpu.work_crossbar: {busy_cycles: 2, copies: 16, starved_cycles: 175483, triangles: 4}
  gpu.workgroup_distributor: {starved_cycles: 175485}
validation/scenes/world-msaa-aniso h100-graphics:
  cycles: [1133276, 1096530]
  image_hash: 1016082a99b857d5
  counter_hash: 2ee9dd1366582aef
  gpu.copy_engine: {starved_cycles: 1096530}
  gpu.display: {starved_cycles: 1096530}
  gpu.distributor: {batches: 1201, blocked_cycles: 1008292, busy_cycles: 47079, starved_cycles: 41159, triangles: 34592}
  gpu.distributor.cache: {fill_bytes: 415104, hits: 360, misses: 4080}
  gpu.front_end: {blocked_cycles: 1096529, constant_bytes: 736, drain_wait_cycles: 520720, draws_started: 4, methods: 20, rop_flushes: 1, rop_wait_cycles: 575809, starved_cycles: 1}
  gpu.gpc*.binner: {starved_cycles: 1096530}
  gpu.gpc*.pre_rop: {blocked_cycles: 1026725, busy_cycles: 57728, command_waits: 1, early_z_rejected: 13649, early_z_tiles: 35780, fragment_invocations: 482639, quads: 161563, samples_passed: 1620381, starved_cycles: 12077, warps: 20650}
  gpu.gpc*.raster: {blocked_cycles: 999221, busy_cycles: 83426, coarse_tiles: 43846, culled: 17203, quads: 164278, samples: 1634030, starved_cycles: 13883, triangles_set_up: 16474, z_accepted_tiles: 7488, z_culled_tiles: 2642}
  gpu.gpc*.sm*.attribute_setup: {blocked_cycles: 18320, busy_cycles: 458018, starved_cycles: 3909782, triangles: 22426, varying_bytes: 1814784}
  gpu.gpc*.sm*.core: {attribute_instructions: 89806, attribute_rows: 271820, blocked_cycles: 49707, busy_cycles: 1312348, control_instructions: 21851, fp32_instructions: 1765593, helper_instructions: 16852139, helper_lanes: 163613, integer_instructions: 82600, pixel_warps_launched: 20650, register_read_bytes: 521540756, register_write_bytes: 286921644, resident_warp_cycles: 18350996, sfu_instructions: 206500, slots_attribute: 449981, slots_bank_conflict: 20650, slots_constant: 14307, slots_dependency: 524740, slots_no_warp: 11782392, slots_pipe_busy: 963714, slots_texture: 1601696, starved_cycles: 3024065, texture_instructions: 20650, thread_instructions: 68461206, vertex_warps_launched: 1201, warp_instructions: 2187000}
  gpu.gpc*.sm*.core.constant_cache: {fill_bytes: 2688, hits: 154, misses: 42}
  gpu.gpc*.sm*.core.scheduler*.dispatch*: {instructions: 2187000}
  gpu.gpc*.sm*.geometry: {starved_cycles: 4386120}
  gpu.gpc*.sm*.l1: {attribute_bytes: 3016768, busy_cycles: 23830, starved_cycles: 4362290}
  gpu.gpc*.sm*.tess_control: {starved_cycles: 4386120}
  gpu.gpc*.sm*.tessellator: {starved_cycles: 4386120}
  gpu.gpc*.sm*.texture: {busy_cycles: 1136977, filter_passes: 3540960, instructions: 20650, latency_cycles: 10636956, sectors: 498884, starved_cycles: 3249143, taps: 3540960}
  gpu.gpc*.sm*.texture.cache: {fill_bytes: 3677760, hits: 286776, misses: 42259}
  gpu.gpc*.sm*.vertex_fetch: {attributes: 113835, blocked_cycles: 3966471, busy_cycles: 267987, starved_cycles: 151662, vertex_invocations: 37945}
  gpu.gpc*.sm*.vertex_fetch.cache: {fill_bytes: 1406304, misses: 15701}
  gpu.gpc*.sm*.viewport: {blocked_cycles: 4153637, busy_cycles: 186263, culled: 916, primitives: 34592, starved_cycles: 46220, varying_bytes: 1201984, clipped: 3, cuts: 17}
  gpu.host_interface: {busy_cycles: 2, link_bytes: 32, reports: 1, starved_cycles: 1096528}
  gpu.memory.clients.attribute: {crossbar_bytes: 3016768, useful_read_bytes: 1814784, useful_write_bytes: 1201984}
  gpu.memory.clients.color: {crossbar_bytes: 14486880, useful_write_bytes: 14246476}
  gpu.memory.clients.command: {crossbar_bytes: 768, useful_write_bytes: 768}
  gpu.memory.clients.constant: {crossbar_bytes: 2688, useful_read_bytes: 2688}
  gpu.memory.clients.depth: {crossbar_bytes: 15843360, useful_read_bytes: 1514248, useful_write_bytes: 13204396}
  gpu.memory.clients.index: {crossbar_bytes: 415104, useful_read_bytes: 415104}
  gpu.memory.clients.texture: {crossbar_bytes: 3677760, useful_read_bytes: 3677760}
  gpu.memory.clients.vertex: {crossbar_bytes: 1406304, useful_read_bytes: 1406304}
  gpu.memory.crossbar: {busy_cycles: 512638, gpc_waits: 1, requests: 221226, starved_cycles: 583892}
  gpu.memory.crossbar.front: {request_bytes: 131328, response_bytes: 415104}
  gpu.memory.crossbar.front.tlb: {hits: 4084}
  gpu.memory.crossbar.gpc*_sm*: {request_bytes: 3287968, response_bytes: 6901536}
  gpu.memory.crossbar.gpc*_sm*.tlb: {hits: 69943}
  gpu.memory.crossbar.rop*: {request_bytes: 28309568, response_bytes: 2987520}
  gpu.memory.crossbar.rop*.tlb: {hits: 147199}
  gpu.memory.mmu.l2_tlb*: {starved_cycles: 2193060}
  gpu.memory.mmu.l3_tlb: {starved_cycles: 1096530}
  gpu.memory.mmu.walker: {starved_cycles: 1096530}
  gpu.memory.partition*.dram: {bus_idle_clocks: 116032800, refreshed_banks: 729760, refreshes: 729760, starved_cycles: 58016400}
  gpu.memory.partition*.l2: {busy_cycles: 806422, copy_hits: 32659, far_requests: 2393, link_bytes: 600512, read_hits: 99478, starved_cycles: 86915978, writes: 121745, read_merges: 3}
  gpu.pixel_crossbar.replies: {busy_cycles: 66645, bytes: 1431240, packets: 35785, starved_cycles: 1029885}
  gpu.pixel_crossbar.requests: {blocked_cycles: 457957, busy_cycles: 57930, bytes: 5053078, packets: 71328, starved_cycles: 580643, wait_cycles: 22442418}
  gpu.rop*: {blocked_cycles: 40802, busy_cycles: 493182, cleared: 3891200, color_written: 1620381, depth_passed: 1620381, depth_tested: 1634030, draw_switches: 4, request_count: 71328, starved_cycles: 562546}
  gpu.rop*.cache: {cleaned_lines: 1249, fill_bytes: 2987520, hits: 179109, misses: 30214, written_bytes: 27450872}
  gpu.stream_output: {starved_cycles: 1096530}
  gpu.task_distributor: {starved_cycles: 1096530}
  gpu.work_crossbar: {blocked_cycles: 1075576, busy_cycles: 4688, copies: 33677, starved_cycles: 16266, triangles: 33677}
  gpu.workgroup_distributor: {starved_cycles: 1096530}
validation/scenes/world-prepass-fence gtx980:
  cycles: [289969, 134282]
  image_hash: 90a0664868335c58
  counter_hash: e6e94f5d383eebe4
  gpu.copy_engine: {starved_cycles: 134282}
  gpu.display: {starved_cycles: 134282}
  gpu.distributor: {batches: 4804, blocked_cycles: 37577, busy_cycles: 34777, starved_cycles: 61928, triangles: 138368}
  gpu.distributor.cache: {fill_bytes: 1659648, hits: 1446, misses: 16314}
  gpu.front_end: {blocked_cycles: 133211, busy_cycles: 1070, constant_bytes: 2796, drain_wait_cycles: 130907, draws_started: 16, late_depth_draws: 2, methods: 63, program_switches: 3, rop_flushes: 1, rop_wait_cycles: 2304, starved_cycles: 1, unshaded_draws: 7}
  gpu.gpc*.binner: {starved_cycles: 537128}
  gpu.gpc*.pre_rop: {blocked_cycles: 322688, busy_cycles: 106151, command_waits: 4, early_z_rejected: 41152, early_z_tiles: 79431, fragment_invocations: 1071550, quads: 309589, samples_passed: 957680, starved_cycles: 108289, warps: 38760}
  gpu.gpc*.raster: {blocked_cycles: 266094, busy_cycles: 199226, coarse_tiles: 145734, culled: 94456, quads: 482909, samples: 1572028, starved_cycles: 71808, triangles_set_up: 92186, z_culled_tiles: 35752}
  gpu.gpc*.sm*.attribute_setup: {blocked_cycles: 823248, busy_cycles: 88090, starved_cycles: 1237174, triangles: 25768, varying_bytes: 1974464}
  gpu.gpc*.sm*.core: {attribute_instructions: 159920, attribute_rows: 472627, blocked_cycles: 34, busy_cycles: 1809098, control_instructions: 51623, discarded_lanes: 573196, fp32_instructions: 5318621, helper_instructions: 29317160, helper_lanes: 166806, integer_instructions: 289459, pixel_warps_launched: 38760, register_read_bytes: 1583036796, register_write_bytes: 831594384, resident_warp_cycles: 80734890, sfu_instructions: 611640, slots_attribute: 162910, slots_bank_conflict: 44798, slots_branch: 4714, slots_constant: 427240, slots_dependency: 453556, slots_no_warp: 3512678, slots_pipe_busy: 655422, slots_texture: 35320, slots_unpaired: 5420223, starved_cycles: 339380, texture_instructions: 38760, thread_instructions: 201213805, vertex_warps_launched: 4804, warp_instructions: 6470023, slots_fetch: 1212}
  gpu.gpc*.sm*.core.constant_cache: {fill_bytes: 49728, hits: 4032, misses: 777}
  gpu.gpc*.sm*.core.scheduler*.dispatch*: {instructions: 6470023}
  gpu.gpc*.sm*.geometry: {starved_cycles: 2148512}
  gpu.gpc*.sm*.l1: {attribute_bytes: 4402816, busy_cycles: 34808, starved_cycles: 2113704}
  gpu.gpc*.sm*.tess_control: {starved_cycles: 2148512}
  gpu.gpc*.sm*.tessellator: {starved_cycles: 2148512}
  gpu.gpc*.sm*.texture: {busy_cycles: 412610, filter_passes: 1786224, instructions: 38760, latency_cycles: 10192635, sectors: 445207, starved_cycles: 1735902, taps: 1786224}
  gpu.gpc*.sm*.texture.cache: {fill_bytes: 3717024, hits: 146281, misses: 63348}
  gpu.gpc*.sm*.vertex_fetch: {attributes: 303610, blocked_cycles: 640603, busy_cycles: 151807, starved_cycles: 1356102, vertex_invocations: 151780}
  gpu.gpc*.sm*.vertex_fetch.cache: {fill_bytes: 3418336, hits: 4780, misses: 38141}
  gpu.gpc*.sm*.viewport: {blocked_cycles: 783821, busy_cycles: 415968, culled: 2182, primitives: 138368, starved_cycles: 948723, varying_bytes: 2428352, clipped: 6, cuts: 36}
  gpu.gpc*.sm*.core.instruction_cache: {fill_bytes: 3584, hits: 4, misses: 14}
  gpu.host_interface: {busy_cycles: 3, link_bytes: 32, reports: 1, starved_cycles: 134279}
  gpu.memory.clients.attribute: {crossbar_bytes: 4402816, fill_bytes: 126400, useful_read_bytes: 1974464, useful_write_bytes: 2428352, write_back_bytes: 755456}
  gpu.memory.clients.color: {crossbar_bytes: 2418272, fill_bytes: 52224, useful_write_bytes: 2023816, write_back_bytes: 1160864}
  gpu.memory.clients.command: {crossbar_bytes: 3136, useful_write_bytes: 3136, write_back_bytes: 3136}
  gpu.memory.clients.constant: {crossbar_bytes: 49728, fill_bytes: 1984, useful_read_bytes: 49728}
  gpu.memory.clients.depth: {crossbar_bytes: 6727168, fill_bytes: 738176, useful_read_bytes: 3148572, useful_write_bytes: 2286600, write_back_bytes: 615200}
  gpu.memory.clients.host: {write_back_bytes: 8192}
  gpu.memory.clients.index: {crossbar_bytes: 1659648, fill_bytes: 264448, useful_read_bytes: 1659648}
  gpu.memory.clients.instruction: {crossbar_bytes: 3584, fill_bytes: 1792, useful_read_bytes: 3584}
  gpu.memory.clients.texture: {crossbar_bytes: 3717024, fill_bytes: 625824, useful_read_bytes: 3717024}
  gpu.memory.clients.vertex: {crossbar_bytes: 3418336, fill_bytes: 381312, useful_read_bytes: 3418336}
  gpu.memory.crossbar: {blocked_cycles: 240, busy_cycles: 104344, requests: 219843, starved_cycles: 29698, waits: 8734}
  gpu.memory.crossbar.front: {request_bytes: 525184, response_bytes: 1659648}
  gpu.memory.crossbar.front.tlb: {hits: 16330}
  gpu.memory.crossbar.gpc*_sm*: {request_bytes: 5951424, response_bytes: 9163136}
  gpu.memory.crossbar.gpc*_sm*.tlb: {hits: 119704}
  gpu.memory.crossbar.rop*: {request_bytes: 6540480, response_bytes: 4067648}
  gpu.memory.crossbar.rop*.tlb: {hits: 72409}
  gpu.memory.mmu.l2_tlb*: {starved_cycles: 671410}
  gpu.memory.mmu.l3_tlb: {starved_cycles: 134282}
  gpu.memory.mmu.walker: {starved_cycles: 134282}
  gpu.memory.partition*.dram: {activates: 27507, active_clocks: 1342000, attribute_moved_bytes: 881856, attribute_useful_bytes: 881856, auto_precharges: 17644, bus_activate_limit_clocks: 14045, bus_idle_clocks: 884532, bus_read_clocks: 137010, bus_refresh_clocks: 77639, bus_row_conflict_clocks: 110839, bus_row_miss_clocks: 70395, bus_row_reopen_clocks: 21439, bus_row_wait_clocks: 216718, bus_spacing_clocks: 77163, bus_turnaround_clocks: 117623, bus_write_clocks: 158888, busy_cycles: 862079, color_moved_bytes: 1213088, color_useful_bytes: 1129180, command_moved_bytes: 3136, command_useful_bytes: 3136, constant_moved_bytes: 1984, constant_useful_bytes: 1984, depth_moved_bytes: 1353376, depth_useful_bytes: 920696, dram_read_bytes: 2192160, dram_write_bytes: 2542208, host_moved_bytes: 8192, host_useful_bytes: 8192, index_moved_bytes: 264448, index_useful_bytes: 264448, instruction_moved_bytes: 1792, instruction_useful_bytes: 1792, precharges: 9862, read_latency_clocks: 2517018, read_latency_under_1024: 46, read_latency_under_128: 11645, read_latency_under_256: 2904, read_latency_under_32: 1799, read_latency_under_512: 1567, read_latency_under_64: 8531, reads: 26492, refreshed_banks: 8064, refreshes: 504, right_close_guesses: 11900, right_keep_guesses: 5387, row_conflicts: 7207, row_hits: 120638, row_misses: 20104, row_reopens: 2844, starved_cycles: 807497, texture_moved_bytes: 625824, texture_useful_bytes: 625824, vertex_moved_bytes: 381312, vertex_useful_bytes: 381312, write_drains: 5294, write_latency_clocks: 2441689, write_latency_under_1024: 501, write_latency_under_128: 4054, write_latency_under_16: 49, write_latency_under_256: 4136, write_latency_under_32: 317, write_latency_under_512: 2321, write_latency_under_64: 3510, writes: 14894, wrong_close_guesses: 2798, wrong_keep_guesses: 8668, write_latency_under_2048: 6}
  gpu.memory.partition*.l2: {blocked_cycles: 420, busy_cycles: 402049, cleared_lines: 15200, compressed_lines: 8081, expansions: 408, incompressible_lines: 3520, read_hits: 126738, read_merges: 19350, read_misses: 26031, saved_bytes: 2337280, starved_cycles: 671787, writes: 32524}
  gpu.pixel_crossbar.replies: {busy_cycles: 40858, bytes: 1343448, packets: 88500, starved_cycles: 93424, wait_cycles: 35315}
  gpu.pixel_crossbar.requests: {blocked_cycles: 10853, busy_cycles: 62329, bytes: 5419371, packets: 118475, starved_cycles: 61100, wait_cycles: 2219211}
  gpu.rop*: {blocked_cycles: 739548, busy_cycles: 116332, color_written: 498354, depth_passed: 957680, depth_tested: 998832, draw_switches: 128, request_count: 118475, starved_cycles: 218376}
  gpu.rop*.cache: {fast_cleared_bytes: 3891200, fill_bytes: 4067648, hits: 112419, misses: 45709, written_bytes: 4249616}
  gpu.stream_output: {starved_cycles: 134282}
  gpu.task_distributor: {starved_cycles: 134282}
  gpu.work_crossbar: {blocked_cycles: 58629, busy_cycles: 18243, copies: 186642, starved_cycles: 57410, triangles: 136190}
  gpu.workgroup_distributor: {starved_cycles: 134282}
