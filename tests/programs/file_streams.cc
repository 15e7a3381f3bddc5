// C++ opens a file with stdio, and then reads and writes its descriptor.
#include <fstream>
#include <iostream>
#include <string>

int main()
{
    std::ofstream("stream") << std::string(20000, 'x') << ' ' << 42 << '\n';
    std::string word;
    int number = 0;
    std::ifstream("stream") >> word >> number;
    std::cout << word.size() << ' ' << number << std::endl;
}
