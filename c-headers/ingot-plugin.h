/* What libingot.so exports to a linker. The types are those of binutils' plugin-api.h. */
#ifndef INGOT_PLUGIN_H
#define INGOT_PLUGIN_H

#ifdef __cplusplus
extern "C" {
#endif

struct ld_plugin_tv;

/* Reads the transfer vector and registers the hooks. Returns an ld_plugin_status. */
int onload(struct ld_plugin_tv *transfer_vector);

#ifdef __cplusplus
}
#endif
#endif
