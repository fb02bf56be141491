#pragma once

namespace kmer::tuning {

constexpr int word_length = 31;
constexpr int bucket_size = 4096;
constexpr int words_per_thread = 128;
constexpr int block_threads = bucket_size / words_per_thread;

}
