#include "spectrum/stream/block_reader.hpp"

#include <algorithm>
#include <utility>

#include "device/staging/uncached_copy.hpp"

namespace gpudyno::spectrum {

std::size_t BlockReader::read_piece(const Place& place, std::size_t offset, std::size_t count,
                                    char* into) {
  const std::uint64_t first = stretch_.first_sample + place.block * blocks_.size() + offset;
  std::size_t got = 0;
  if (offset * time_bytes_ < carried_.size())
    got = carried_.copy(into, count * time_bytes_, offset * time_bytes_) / time_bytes_;
  if (got < count) {
    got += recording_.read(first + got, count - got, into + got * time_bytes_,
                           stretch_.first_channel + place.channel);
  }
  const std::size_t own = std::min(got, blocks_.size() - std::min(blocks_.size(), offset));
  if (own > 0 && consumer_.samples) consumer_.samples(first, {into, own}, place.steps);
  if (!recording_.seekable()) to_carry_.append(into + own * time_bytes_, into + got * time_bytes_);
  return got;
}

/// The system's copy would leave the chunk in this core's cache, from where the GPU fetches it
/// slowly. So that copy goes to a small buffer, and one of ours on to memory.
std::size_t BlockReader::read_chunk(const Place& place, std::size_t offset, std::size_t count,
                                    BlockMemory& memory) {
  memory.cached.resize(std::max(256 * KiB, time_bytes_));
  for (std::size_t done = 0; done < count;) {
    const std::size_t wanted = std::min(count - done, memory.cached.size() / time_bytes_);
    const std::size_t got = read_piece(place, offset + done, wanted, memory.cached.data());
    uncached_copy(memory.upload->chunk().pointer<char>() + done * time_bytes_, memory.cached.data(),
                  got * time_bytes_);
    done += got;
    if (got < wanted) return done;
  }
  return count;
}

std::size_t BlockReader::read(std::uint64_t block, std::size_t channel, BlockMemory& memory,
                              Steps& steps) {
  Handle<BlockReader*> turn;
  if (!recording_.seekable()) {
    pipe_turns_.await(0, block);
    turn = {this, [block](BlockReader* self) {
              self->carried_ = std::exchange(self->to_carry_, {});
              self->pipe_turns_.pass(0, block);
            }};
  }
  const Place place{block, channel, steps};
  const std::uint64_t first = std::min(stretch_.samples, block * blocks_.size());
  const std::size_t wanted = std::min(blocks_.samples_read(block), stretch_.samples - first);
  if (!memory.upload) return read_piece(place, 0, wanted, memory.samples.span().pointer<char>());
  std::size_t done = 0;
  while (done < wanted) {
    const std::size_t count = std::min(wanted - done, memory.upload->chunk().bytes / time_bytes_);
    const std::size_t got = read_chunk(place, done, count, memory);
    if (got > 0)
      memory.upload->send(memory.samples.span().part(done * time_bytes_, got * time_bytes_));
    done += got;
    if (got < count) break;
  }
  memory.upload->queue().finish();
  return done;
}

}  // namespace gpudyno::spectrum
