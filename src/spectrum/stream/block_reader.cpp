#include "spectrum/stream/block_reader.hpp"

#include <algorithm>
#include <functional>
#include <utility>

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
  const auto read_some = std::bind_front(&BlockReader::read_piece, this, place);
  const Span to = memory.samples.span().first(wanted * time_bytes_);
  return memory.upload ? memory.upload->fill(to, time_bytes_, read_some)
                       : read_some(0, wanted, to.pointer<char>());
}

}  // namespace gpudyno::spectrum
