/* Hashes, and the table built on them. Ids and caches store these hashes: never change them. */
#include "core/core.h"

#include <inttypes.h>
#include <xxhash.h>

struct fz_slot {
	struct fz_hash key; /* zero while free */
	size_t value;
};

uint64_t
fz_hash64(const void *bytes, size_t len)
{
	return XXH3_64bits(bytes, len);
}

struct fz_hash
fz_hash128(const void *bytes, size_t len)
{
	XXH128_hash_t hash = XXH3_128bits(bytes, len);

	return (struct fz_hash){ hash.high64, hash.low64 };
}

struct fz_hex
fz_hex(struct fz_hash hash)
{
	struct fz_hex hex;

	snprintf(hex.text, sizeof hex.text, "%016" PRIx64 "%016" PRIx64, hash.high, hash.low);
	return hex;
}

static bool
is_free(const struct fz_slot *slot)
{
	return !slot->key.high && !slot->key.low;
}

static struct fz_slot *
find(const struct fz_map *map, struct fz_hash key)
{
	for (size_t at = key.low;; at++) {
		struct fz_slot *slot = &map->slots[at & (map->cap - 1)];

		if (is_free(slot) || (slot->key.high == key.high && slot->key.low == key.low))
			return slot;
	}
}

static void
enlarge(struct fz_map *map)
{
	struct fz_map old = *map;

	map->cap = old.cap ? 2 * old.cap : 16;
	map->slots = fz_alloc(map->cap, sizeof *map->slots);
	for (size_t i = 0; i < old.cap; i++)
		if (!is_free(&old.slots[i]))
			*find(map, old.slots[i].key) = old.slots[i];
	free(old.slots);
}

size_t *
fz_map_at(struct fz_map *map, const void *key, size_t len)
{
	struct fz_hash hash = fz_hash128(key, len);

	if (4 * map->len >= 3 * map->cap)
		enlarge(map);
	struct fz_slot *slot = find(map, hash);
	map->len += is_free(slot);
	slot->key = hash;
	return &slot->value;
}

size_t
fz_map_get(const struct fz_map *map, const void *key, size_t len)
{
	return map->cap ? find(map, fz_hash128(key, len))->value : 0;
}

bool
fz_is_new(struct fz_map *seen, const char *key)
{
	return !(*fz_map_at(seen, key, strlen(key)))++;
}

void
fz_map_free(struct fz_map *map)
{
	free(map->slots);
	*map = (struct fz_map){ 0 };
}
